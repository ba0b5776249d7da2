import { promisify } from 'node:util';
import { crc32 } from 'node:zlib';
import yauzl, { type Entry, type ZipFile } from 'yauzl';
import { BadInput } from '../logs/bad-input.ts';
import { type Content, contentOf, refuseOversize } from './content.ts';

const MAX_ARCHIVE_ENTRIES = 50_000;
const MAX_ARCHIVE_BYTES = 8 * 2 ** 30;

export interface Archive {
  /** By their paths inside the archive. Nothing is ever unpacked to disk. */
  entries: Map<string, Content>;
  close(): void;
}

function listEntries(zip: ZipFile): Promise<Entry[]> {
  const entries: Entry[] = [];
  return new Promise((resolve, reject) => {
    zip.on('entry', (entry: Entry) => {
      if (!entry.fileName.endsWith('/')) entries.push(entry);
      zip.readEntry();
    });
    zip.on('end', () => resolve(entries)).on('error', reject);
    zip.readEntry();
  });
}

async function* readEntry(zip: ZipFile, entry: Entry): AsyncGenerator<Uint8Array> {
  refuseOversize(entry.uncompressedSize, entry.compressedSize);
  if (entry.isEncrypted()) throw new BadInput('it is encrypted');
  let checksum = 0;
  for await (const chunk of await promisify(zip.openReadStream.bind(zip))(entry)) {
    checksum = crc32(chunk, checksum);
    yield chunk as Buffer;
  }
  if (checksum !== entry.crc32) throw new BadInput('its checksum is wrong, so the archive is damaged');
}

/** Limits are checked against the sizes that the archive declares, which the reader then holds it to. */
export async function openArchive(path: string, inMemory?: Buffer): Promise<Archive> {
  let zip: ZipFile | undefined;
  try {
    const opened = inMemory
      ? await promisify<Buffer, yauzl.Options, ZipFile>(yauzl.fromBuffer)(inMemory, { lazyEntries: true })
      : await promisify<string, yauzl.Options, ZipFile>(yauzl.open)(path, { lazyEntries: true, autoClose: false });
    zip = opened;
    if (zip.entryCount > MAX_ARCHIVE_ENTRIES)
      throw new BadInput(`it has more than the limit of ${MAX_ARCHIVE_ENTRIES} entries`);
    const listed = await listEntries(zip);
    if (listed.length === 0) throw new BadInput('the archive is empty');
    if (listed.reduce((sum, entry) => sum + entry.uncompressedSize, 0) > MAX_ARCHIVE_BYTES) {
      throw new BadInput(`it unpacks to more than the limit of ${MAX_ARCHIVE_BYTES / 2 ** 30} GiB`);
    }
    const content = (entry: Entry): Content =>
      contentOf(`${path}/${entry.fileName}`, entry.uncompressedSize, () => readEntry(opened, entry));
    return { entries: new Map(listed.map((entry) => [entry.fileName, content(entry)])), close: () => opened.close() };
  } catch (error) {
    zip?.close();
    if (error instanceof BadInput) throw error;
    const { message } = error as Error;
    throw new BadInput(
      /end of central directory/i.test(message) ? 'the archive is cut short' : `the archive is damaged (${message})`,
    );
  }
}
