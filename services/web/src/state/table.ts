import { batch, signal, type Signal } from '@preact/signals';

/** A map whose readers run again when what they read changes: one key for `get`, any key for `values`. */
export class Table<T> {
  private readonly cells = new Map<string, Signal<T | undefined>>();
  private readonly revision = signal({});

  get(key: string | undefined): T | undefined {
    return key === undefined ? undefined : this.cell(key).value;
  }

  /** Reads without subscribing. */
  peek(key: string): T | undefined {
    return this.cells.get(key)?.peek();
  }

  values(): T[] {
    // eslint-disable-next-line @typescript-eslint/no-unused-expressions -- Reading a signal subscribes to it.
    this.revision.value;
    return [...this.cells.values()].map((cell) => cell.peek()).filter((value) => value !== undefined);
  }

  set(key: string, value: T | undefined): void {
    batch(() => {
      this.cell(key).value = value;
      this.revision.value = {};
    });
  }

  /** Changes a value if it is there. */
  update(key: string, change: (value: T) => T): void {
    const value = this.peek(key);
    if (value !== undefined) this.set(key, change(value));
  }

  deleteWhere(matches: (value: T, key: string) => boolean): void {
    batch(() => {
      for (const [key, cell] of this.cells) {
        const value = cell.peek();
        if (value !== undefined && matches(value, key)) this.set(key, undefined);
      }
    });
  }

  clear(): void {
    this.deleteWhere(() => true);
  }

  private cell(key: string): Signal<T | undefined> {
    let cell = this.cells.get(key);
    if (!cell) this.cells.set(key, (cell = signal()));
    return cell;
  }
}

/** A table of resources that answers and events may bring in any order. */
export class VersionedTable<T extends { id: string; version: number }> extends Table<T> {
  /** Oldest first, as the server lists them. The order of the cells would depend on which was asked for first. */
  override values(): T[] {
    return super.values().sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  /** Keeps a resource unless a later version is held. */
  put(value: T): void {
    if (value.version >= (this.peek(value.id)?.version ?? 0)) this.set(value.id, value);
  }

  replaceAll(values: T[]): void {
    const kept = new Set(values.map((value) => value.id));
    batch(() => {
      this.deleteWhere((value) => !kept.has(value.id));
      for (const value of values) this.put(value);
    });
  }
}
