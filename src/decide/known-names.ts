/** JavaScript passes over a misspelt setting, and with it the cap or the caution that it was meant to be. */
export function withOnly<Given extends object>(names: readonly string[], given: Given): Given {
  const stray = Object.keys(given).find((name) => !names.includes(name));
  if (stray !== undefined) throw new TypeError(`"${stray}" is not one of ${names.join(', ')}`);
  return given;
}
