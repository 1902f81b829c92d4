import { clear, createStore, delMany, getMany, keys, set, type UseStore } from 'idb-keyval';
import { me } from './directory';
import type { Recording, SoundStore } from './recordings';

let opened: UseStore | undefined;

/** Each person has a database of their own, as they have their own keys in localStorage. */
const store = () => (opened ??= createStore(`bothy.${me().id}.sounds`, 'pieces'));

/** IndexedDB sorts these keys, so the pieces come in order. */
const keysOf = async (id: string) => (await keys<[string, number]>(store())).filter(([owner]) => owner === id);

/** The sound of the signed-in person's recordings, in IndexedDB. */
export const sounds = {
  // Safari stores no Blob in a private window.
  append: async (id, index, piece) => set([id, index], await piece.arrayBuffer(), store()),
  delete: async (id) => delMany(await keysOf(id), store()),
} satisfies SoundStore;

/** Joins the pieces of a recording into the file that is sent. */
export async function readSound({ id, type }: Recording): Promise<File> {
  const pieces = await getMany<ArrayBuffer>(await keysOf(id), store());
  const extension = type === 'audio/mp4' ? 'm4a' : type.replace('audio/', '');
  return new File(
    pieces.filter((piece) => !!piece),
    `Voice message.${extension}`,
    { type },
  );
}

/** Leaves none of the person's voice behind on a shared computer. */
export const forgetSounds = async () => clear(store());
