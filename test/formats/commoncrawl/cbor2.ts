import { execFileSync, spawnSync } from 'node:child_process';

const PYTHON = '/usr/bin/python3';
const READ_FOLDER = `
import cbor2, gzip, json, pathlib, sys
root, records = pathlib.Path(sys.argv[1]), {}
for path in filter(pathlib.Path.is_file, root.rglob('*')):
    data = gzip.decompress(path.read_bytes()) if path.suffix == '.gz' else path.read_bytes()
    assert data[:3] == bytes.fromhex('d9d9f7'), path
    records[path.relative_to(root).as_posix()] = cbor2.loads(data[3:])
print(json.dumps(records, default=lambda value: {'hex': value.hex()}))
`;

/** In CI a missing cbor2 fails the tests that need it. */
export const lacksCbor2 = !process.env.CI && spawnSync(PYTHON, ['-c', 'import cbor2']).status !== 0;
if (lacksCbor2) console.warn('Skipping the tests that read dumps with cbor2: install python3-cbor2 to run them.');

/** Every record by its relative path, as Python's cbor2 reads it. A byte string comes back as `{hex}`. */
export function readDump(folder: string) {
  return JSON.parse(execFileSync(PYTHON, ['-c', READ_FOLDER, folder], { encoding: 'utf8', maxBuffer: 1 << 28 }));
}
