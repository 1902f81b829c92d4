import { me } from './directory';

/** Values that outlive the page. `Stored` keeps them in the browser, and tests keep them in a Map. */
export interface KeyValueStore<T> {
  get(key: string): T | undefined;
  /** Throws if the store is full. */
  set(key: string, value: T): void;
  delete(key: string): void;
  entries(): Iterable<[string, T]>;
}

/**
 * Values of the signed-in person in localStorage. Each has a key of its own, so that two tabs never overwrite
 * each other's.
 */
export class Stored<T> implements KeyValueStore<T> {
  constructor(private readonly kind: string) {}

  get(key: string): T | undefined {
    const text = localStorage.getItem(this.prefix + key);
    return text === null ? undefined : (JSON.parse(text) as T);
  }

  set(key: string, value: T): void {
    localStorage.setItem(this.prefix + key, JSON.stringify(value));
  }

  delete(key: string): void {
    localStorage.removeItem(this.prefix + key);
  }

  entries(): [string, T][] {
    const keys = keysUnder(this.prefix).map((key) => key.slice(this.prefix.length));
    return keys.map((key) => [key, this.get(key) as T]);
  }

  private get prefix(): string {
    return `${ownPrefix()}${this.kind}.`;
  }
}

const ownPrefix = () => `bothy.${me().id}.`;
const keysUnder = (prefix: string) => Object.keys(localStorage).filter((key) => key.startsWith(prefix));

/** Leaves none of the person's text behind on a shared computer. */
export function forgetStored(): void {
  for (const key of keysUnder(ownPrefix())) localStorage.removeItem(key);
}
