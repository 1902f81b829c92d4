/** Browsers name those that they descend from too, so the more specific names come first. */
const browsers: [RegExp, string][] = [
  [/Edg(e|A|iOS)?\//, 'Edge'],
  [/OPR\//, 'Opera'],
  [/(Firefox|FxiOS)\//, 'Firefox'],
  [/(Chrome|CriOS)\//, 'Chrome'],
  [/Safari\//, 'Safari'],
];

const systems: [RegExp, string][] = [
  [/iPhone|iPad/, 'iOS'],
  [/Android/, 'Android'],
  [/Windows/, 'Windows'],
  [/Mac OS X/, 'macOS'],
  [/CrOS/, 'ChromeOS'],
  [/Linux/, 'Linux'],
];

/** Turns a User-Agent header into words such as "Firefox on Linux". */
export function browserName(userAgent: string): string {
  const [browser, system] = [browsers, systems].map((names) => names.find(([mark]) => mark.test(userAgent))?.[1]);
  return (browser ?? 'Unknown browser') + (system ? ` on ${system}` : '');
}
