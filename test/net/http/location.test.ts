import { expect, it } from 'vitest';
import { locationOf } from '../../../src/net/http/location.js';

it.each([
  [['../a%20b'], 'http://site.test/a%20b'],
  [['/stra\xc3\x9fe?q=\xc3\xa0'], 'http://site.test/stra%C3%9Fe?q=%C3%A0'],
  [['/stra\xdfe'], 'http://site.test/stra%DFe'],
  [['http://b\xc3\xbccher.test/'], 'http://xn--bcher-kva.test/'],
  [['', '/first', '/second'], 'http://site.test/first'],
  [[''], null],
  [[], null],
])('leads from %j to %s', (values, url) => {
  const location = locationOf(values.map((value) => ['Location', value]));
  expect(location && new URL(location, 'http://site.test/x/y').href).toBe(url);
});
