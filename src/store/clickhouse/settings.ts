export const DATABASE = 'culprit';

export type Settings = Record<string, string | number>;

/** For every query. */
export const SETTINGS: Settings = {
  session_timezone: 'UTC',
  date_time_output_format: 'iso',
  output_format_json_quote_64bit_integers: 0,
  mutations_sync: 2,
};

export const quoted = (text: string): string => `'${text.replace(/[\\']/g, '\\$&')}'`;
