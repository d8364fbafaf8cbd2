import { describe, expect, it } from 'vitest';
import { decodeSource, decodeText, detectCharset, toUtf8 } from '../../../src/formats/media/charset.js';

const latin1 = (text) => Buffer.from(text, 'latin1');

describe('detectCharset', () => {
  it.each([
    ['a mark beats the header', '\xef\xbb\xbfa', 'text/html; charset=koi8-r', 'utf-8'],
    ['UTF-16 mark', '\xfe\xff\0a', undefined, 'utf-16be'],
    ['UTF-16 without a mark', '<\0p\0>\0', undefined, 'utf-16le'],
    ['the header beats the tag', '<meta charset=big5>', 'text/html;CHARSET="Latin2"', 'iso-8859-2'],
    ['an unknown header label', '<meta charset=big5>', 'text/html; charset=utf-88', 'big5'],
    ['a UTF-8 header that is refuted', '<meta charset=cp1251>\xcf\xf0 ', 'text/html; charset=utf-8', 'windows-1251'],
    ['a UTF-8 header and a stray byte', '\xc3\xa9 \xff ', 'text/html; charset=utf-8', 'utf-8'],
    ['a UTF-16 header on ASCII', '<html>', 'text/html; charset=utf-16', 'utf-8'],
    ['a UTF-16 tag on ASCII', '<meta charset="utf-16">', undefined, 'utf-8'],
    ['a pragma', "<META content='text/html; charset=sjis' HTTP-EQUIV=content-type>", undefined, 'shift_jis'],
    ['a pragma without quotes', '<meta http-equiv=content-type content=text/html; charset=gbk>', undefined, 'gbk'],
    ['a description that names a charset', '<meta name=description content="charset=gbk">', undefined, 'utf-8'],
    ['a tag in a comment', '<!-- <meta charset=gbk> --><meta charset=euc-jp>', undefined, 'euc-jp'],
    ['a tag in a script', '<script>"<meta charset=gbk>"</script>', undefined, 'utf-8'],
    ['a late tag', `<p>${' '.repeat(9000)}<meta charset=euc-kr />`, undefined, 'euc-kr'],
    ['a tag across the first kilobyte', `${' '.repeat(1000)}<meta charset=iso-8859-15>`, undefined, 'iso-8859-15'],
    ['an XML declaration', '\n<?xml version="1.0" encoding="KOI8-R"?><a/>', 'text/xml', 'koi8-r'],
    ['UTF-8 cut in a character', '\xc3\xa9\xe2\x82', undefined, 'utf-8'],
    ['a last accented letter', 'caf\xe9', undefined, 'windows-1252'],
    ['an empty body', '', undefined, 'utf-8'],
  ])('%s', (_name, body, header, charset) => {
    expect(detectCharset(latin1(body), header)).toBe(charset);
  });

  it('can ignore markup and use another fallback', () => {
    const options = { markup: false, fallback: 'cp1251' };
    expect(detectCharset(latin1('<meta charset=gbk>\xff '), undefined, options)).toBe('windows-1251');
  });
});

describe('decoding', () => {
  it('follows the Encoding standard', () => {
    expect(decodeText(latin1('\x80\x99'), 'iso-8859-1')).toBe('€™');
    expect(decodeText(latin1('\x1b$B$"\x1b(B'), 'iso-2022-jp')).toBe('あ');
    expect(decodeText(latin1('\xff\xfea\0'), 'utf-16le')).toBe('a');
    expect(decodeText(latin1('\xef\xbb\xbfa'), 'UTF8')).toBe('a');
  });

  it('copies only what needs converting', () => {
    const ascii = latin1('plain');
    expect(toUtf8(ascii, 'windows-1252')).toBe(ascii);
    expect(toUtf8(latin1('\xef\xbb\xbfa'), 'utf-8')).toEqual(latin1('a'));
    expect(toUtf8(latin1('\xe9'), 'windows-1252')).toEqual(Buffer.from('é'));
  });

  it('lets the caller override the charset, and names a wrong one', () => {
    const source = { url: 'http://example.com/', contentType: 'text/html; charset=latin1', body: latin1('\xe4') };
    expect(decodeSource(source)).toBe('ä');
    expect(decodeSource(source, 'windows-1251')).toBe('д');
    expect(() => decodeSource(source, 'klingon')).toThrow('Unknown charset "klingon"');
  });
});
