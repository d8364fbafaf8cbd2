import { describe, expect, test } from 'vitest';
import { scriptFileLinks } from '../../../src/formats/script/auto-links.js';

const ROOT = 'http://example.com/docs/';
const short = (urls) => urls.map((url) => url.replace(ROOT, ''));

function read(path, code, page) {
  const { settled, readings } = scriptFileLinks({ url: ROOT + path, code, pageBase: page && ROOT + page });
  return { settled: short(settled), readings: readings.map(short) };
}
const only = (...settled) => ({ settled, readings: [] });

describe('Doxygen', () => {
  test('the navigation tree leads to pages, child scripts and its index files', () => {
    const code = `/* licence */\nvar NAVTREE =\n[\n  [ "Kite", "index.html", [
    [ "The \\"line\\", tied", "line.html#knot", null ],
    [ "Classes", null, "annotated" ],
    [ "Home", "^https://example.org/", null ]\n  ] ]\n];\n\nvar NAVTREEINDEX =\n[\n"index.html",\n"line.html"\n];`;
    expect(read('navtreedata.js', code, 'd1/d22/x.html')).toEqual(
      only('index.html', 'line.html', 'annotated.js', 'https://example.org/', 'navtreeindex0.js', 'navtreeindex1.js'),
    );
  });

  test('a child script in a hashed folder links from the root', () => {
    const code = 'var group__a_b =\n[\n    [ "Sail", "d3/d4e/classSail.html", "d3/d4e/classSail" ]\n];';
    expect(read('d0/d1f/group__a-b.js', code)).toEqual(only('d3/d4e/classSail.html', 'd3/d4e/classSail.js'));
  });

  test('a menu that only resembles a child script gets no extension added', () => {
    expect(read('menu.js', 'var menu =\n[\n [ "A", "/a.html", "_top" ]\n];')).toEqual(
      only('http://example.com/a.html'),
    );
  });

  test.each([
    ['navtreeindex0.js', 'var NAVTREEINDEX0 =\n{\n"a.html":[1],\n"a.html#b":[1,0]\n};', ['a.html']],
    ['menudata.js', 'var menudata={children:[\n{text:"Files",url:"files.html"}]}', ['files.html']],
    [
      'search/all_0.js',
      "var searchData=\n[\n  ['sail_0',['Sail',['../classSail.html#a1',1,'Kite']]]\n];",
      ['classSail.html'],
    ],
  ])('%s lists pages', (path, code, pages) => {
    expect(read(path, code, 'd1/d22/x.html')).toEqual(only(...pages));
  });

  test('search data has one file for each initial letter, numbered in hexadecimal', () => {
    const { settled } = read(
      'search/searchdata.js',
      'var indexSectionsWithContent =\n{\n  0: "_abcdefghié",\n  1: "ab"\n};',
    );
    expect(settled).toEqual([...'0123456789a'].map((digit) => `search/all_${digit}.js`));
  });
});

describe('Sphinx', () => {
  const files = ['index.html', 'api/index.html', 'why%3F.html'];
  const folders = ['', 'api/', 'why%3F/'];

  test.each([
    'Search.setIndex({"alltitles": {"docnames": [[0, null]]}, "docnames": ["index", "api/index", "why?"], "titles": ["x.html"]})',
    'Search.setIndex({docnames:["index","api/index","why?"],filenames:["index.rst"]})',
    'Search.setIndex({envversion:46,filenames:["index","api/index","why?"]})',
  ])('documents are files or folders: %s', (code) => {
    expect(read('searchindex.js', code, 'search.html').readings).toEqual([files, folders]);
    expect(read('searchindex.js', code, 'search/').readings).toEqual([folders, files]);
  });

  test.each([
    ['html', ['search.html']],
    ['dirhtml', ['search/']],
    ['singlehtml', []],
  ])('the options of the %s builder say where the search page is', (builder, pages) => {
    const code = `const DOCUMENTATION_OPTIONS = {\n BUILDER: '${builder}',\n FILE_SUFFIX: '.html'\n};`;
    expect(read('_static/documentation_options.js?v=1', code)).toEqual(only(...pages));
  });
});

test('COOLjsTree rows hold a link in second place, for the script or else the page', () => {
  const code = `var TREE_NODES = [
    ["Read me.html", "first steps.htm", "_top"],
    ["More", null, null, [{id: 4}, 'Tuning', 'topics/tuning', 'main'], ["Top", "/docs/top.htm", null]]];`;
  expect(read('js/tree_nodes.js', code, 'index.html')).toEqual({
    settled: ['top.htm'],
    readings: [
      ['js/first%20steps.htm', 'js/topics/tuning'],
      ['first%20steps.htm', 'topics/tuning'],
    ],
  });
});

test.each([
  ['Javadoc', 'script.js', "createElem(doc, tag, 'package-search-index.js');", ['package-search-index.js']],
  [
    'Javadoc',
    'package-search-index.js',
    'packageSearchIndex = [{"l":"All","u":"all.html"},{"m":"kite.core","l":"org.kite"},{"l":"org.line"}];',
    ['all.html', 'kite.core/org/kite/package-summary.html', 'org/line/package-summary.html'],
  ],
  ['Javadoc', 'tag-search-index.js', 'tagSearchIndex = [{"l":"x","u":"a.html#x"}]', []],
  ['MkDocs', 'search/main.js', 'new Worker(joinUrl(base_url, "search/worker.js"));', ['search/search_index.json']],
  [
    'MkDocs',
    'search/search_index.json',
    '{"config":{"lang":["en"]},"docs":[{"location":"","text":"a.html"},{"location":"caf\\u00e9/#top"},{"location":"b.html"}]}',
    ['caf%C3%A9/', 'b.html'],
  ],
  [
    'Flare',
    'Data/HelpSystem.js',
    `var xmlHelpSystemData = "";\nxmlHelpSystemData += '<WebHelpSystem DefaultUrl=\\"Content/Home.htm\\" Toc=\\"Data/Tocs/Main.js\\" />';`,
    ['Content/Home.htm', 'Data/Tocs/Main.js'],
  ],
  [
    'Flare',
    'Data/Tocs/Main.js',
    "define({numchunks:2,prefix:'Main_Chunk',chunkstart:['/Content/a.htm'],tree:{}});",
    ['Data/Tocs/Main_Chunk0.js', 'Data/Tocs/Main_Chunk1.js'],
  ],
  [
    'Flare',
    'Data/Tocs/Main_Chunk0.js',
    "define({'/Content/First steps.htm':{i:[0],t:['First'],b:['']},'___':{i:[1],t:['Book'],b:['']}});",
    ['Content/First%20steps.htm'],
  ],
  [
    'RoboHelp',
    'whxdata/toc.new.js',
    `(function() {\nvar toc =  [{"type":"book","key":"toc1"},{"type":"item","url":"Topics/a b.htm"}];
    window.rh.model.publish(rh.consts('KEY_TEMP_DATA'), toc, { sync:true });\n})();`,
    ['Topics/a%20b.htm', 'whxdata/toc1.new.js'],
  ],
  [
    'RoboHelp',
    'whxdata/toc.js',
    'gXMLBuffer ="<data><book name=\\"B\\" src=\\"toc2.js\\"/><item name=\\"A\\" url=\\"Topics/a.htm\\"/></data>";',
    ['Topics/a.htm', 'whxdata/toc2.js'],
  ],
])('%s: %s', (_, path, code, links) => {
  expect(read(path, code, 'other/page.html')).toEqual(only(...links));
});

test('any other script is read for the page, for itself and for the folder above, but imports only for itself', () => {
  const code = 'import "./more.js"; var pages = ["a.html", "https://example.org/"];';
  expect(read('static/nav.js', code, 'manual/')).toEqual({
    settled: ['static/more.js', 'https://example.org/'],
    readings: [['manual/a.html'], ['static/a.html'], ['a.html']],
  });
});
