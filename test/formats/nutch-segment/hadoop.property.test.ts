import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readSequenceFile } from '../../../src/formats/nutch-segment/sequence-file.js';
import { propertyRuns } from '../../support/property.js';
import { collect, scratchFolder } from '../warc/files.js';
import { int } from './writer.js';

const WRITER = fileURLToPath(new URL('../../fixtures/hadoop/WriteFiles.java', import.meta.url));
const jars = process.env.DRAGLINE_TEST_HADOOP;
const scratch = scratchFolder();

const entry = fc.tuple(
  fc.string({ unit: 'binary', maxLength: 120, size: 'max' }).map((key) => Buffer.from(key)),
  fc.uint8Array({ maxLength: 600, size: 'max' }).map((value) => Buffer.from(value)),
);
const file = fc.tuple(fc.constantFrom('NONE', 'RECORD', 'BLOCK'), fc.array(entry, { maxLength: 30, size: 'max' }));

test.skipIf(!jars && !process.env.CI)(
  'reads what Hadoop writes (skipped without DRAGLINE_TEST_HADOOP)',
  { timeout: 300_000 },
  async () => {
    const cases = fc.sample(file, propertyRuns(60)).map((drawn) => [scratch.path(), ...drawn]);
    const lines = cases.map(([path, compression, entries]) =>
      [path, compression, ...entries.flat().map((bytes) => bytes.toString('base64'))].join('\t'),
    );
    execFileSync('java', ['-XX:TieredStopAtLevel=1', '-cp', `${jars}/*`, WRITER], {
      input: lines.join('\n'),
      stdio: 'pipe',
    });
    for (const [path, compression, entries] of cases) {
      const read = await collect(readSequenceFile(path, 'org.apache.hadoop.io.BytesWritable'));
      expect(
        read.map(({ damage, key, value }) => damage ?? [key.toString('hex'), value.toString('hex')]),
        compression,
      ).toEqual(
        entries.map(([key, value]) => [key.toString('hex'), Buffer.concat([int(value.length), value]).toString('hex')]),
      );
    }
  },
);
