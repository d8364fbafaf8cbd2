/** Headers in wire order, with their case and repeats. Each character of a value stands for one byte (Latin-1). */
export type HeaderList = readonly (readonly [name: string, value: string])[];

export function isNamed(name: string, lowerCaseName: string): boolean {
  return name.length === lowerCaseName.length && name.toLowerCase() === lowerCaseName;
}

export function headerValue(headers: HeaderList, lowerCaseName: string): string | undefined {
  for (const header of headers) if (isNamed(header[0], lowerCaseName)) return header[1];
  return undefined;
}

export function headerValues(headers: HeaderList, lowerCaseName: string): string[] {
  const values: string[] = [];
  for (const header of headers) if (isNamed(header[0], lowerCaseName)) values.push(header[1]);
  return values;
}

/** The text from `from` on, without blanks around it. `trim` would also take 0xA0, a byte of many UTF-8 letters. */
export function trimBlanks(text: string, from = 0): string {
  let start = from;
  let end = text.length;
  while (start < end && isBlank(text.charCodeAt(start))) start++;
  while (end > start && isBlank(text.charCodeAt(end - 1))) end--;
  return text.slice(start, end);
}

const isBlank = (code: number): boolean => code === 0x20 || code === 0x09 || code === 0x0d;
