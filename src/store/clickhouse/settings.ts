export const DATABASE = 'culprit';

/** For every session. */
export const SETTINGS =
  "session_timezone = 'UTC', date_time_output_format = 'iso', output_format_json_quote_64bit_integers = 0";
