import { batch, type ReadonlySignal } from '@preact/signals';
import { all, call, isTransient, type Api } from '../api/client';
import type { Principal } from '../api/types';
import { Table, VersionedTable } from './table';

/** The most ids that `GET /users` takes. */
const idsPerRequest = 100;

/** It takes them separated by commas. */
const querySerializer = { array: { style: 'form', explode: false } } as const;

interface Dependencies {
  api: Api;
  backOff: (failures: number) => Promise<void>;
  signedOut: ReadonlySignal<boolean>;
}

/**
 * Makes the store of the people that this page has come across. It never holds all of them: `get` reads what is
 * held, `find` also fetches what is not, and events keep both current.
 */
export function createPeople({ api, backOff, signedOut }: Dependencies) {
  const table = new VersionedTable<Principal>();
  /** The ids that the server has left out of an answer: those of apps and hooks, and of people whom a guest does not see. */
  const unknown = new Table<true>();
  const wanted = new Set<string>();
  let lookingUp = false;

  /** Returns a person if held. If not, it fetches them, together with all others that the same render asks for. */
  function find(id: string | undefined): Principal | undefined {
    const person = table.get(id);
    if (!id || person || unknown.get(id)) return person;
    wanted.add(id);
    if (!lookingUp) queueMicrotask(() => void lookUpWanted());
    lookingUp = true;
    return undefined;
  }

  async function lookUpWanted(): Promise<void> {
    for (let failures = 0; wanted.size && !signedOut.value;) {
      const ids = [...wanted].slice(0, idsPerRequest);
      try {
        keep(await all((page) => api.GET('/users', { params: { query: { ...page, ids } }, querySerializer })));
      } catch (error) {
        if (isTransient(error)) {
          await backOff(failures++);
          continue;
        }
      }
      batch(() => {
        for (const id of ids) {
          wanted.delete(id);
          if (!table.peek(id)) unknown.set(id, true);
        }
      });
    }
    lookingUp = false;
  }

  const keep = (found: Principal[]) => batch(() => found.forEach((person) => table.put(person)));

  /** Returns the best matches for a text, or without one the people who joined first. None is erased. */
  async function search(text: string, limit: number): Promise<Principal[]> {
    const { items } = await call(api.GET('/users', { params: { query: { q: text.trim() || undefined, limit } } }));
    keep(items);
    return items.filter(({ erased }) => !erased);
  }

  /** Lets `find` ask again for these, or for anyone. No event tells a guest whom they have come to see. */
  function askAgain(ids?: string[]): void {
    unknown.deleteWhere((_, id) => !ids || ids.includes(id));
  }

  /** Whether the server has been asked for an id, and knows no person with it whom one may see. */
  const isUnknown = (id: string) => !!unknown.get(id);

  return Object.assign(table, { find, isUnknown, keep, search, askAgain });
}
