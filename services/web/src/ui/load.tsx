import type { LucideIcon } from 'lucide-preact';
import type { ComponentChildren } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { call, explain, type Lister, type Page } from '../api/client';
import { live } from '../api/gateway';
import { changesMade, toast } from './actions';

export interface Loading<T> {
  value?: T;
  error?: unknown;
  reload: () => void;
}

/** Loads when `subject` changes, and again, still showing the old value, when `refresh` does. */
export function useLoad<T>(load: () => Promise<T>, subject: unknown[], refresh: unknown[] = []): Loading<T> {
  const key = useMemo(() => ({}), subject);
  const [result, setResult] = useState<{ key?: object; value?: T; error?: unknown }>({});
  const [reloads, setReloads] = useState(0);
  const reload = () => setReloads((n) => n + 1);

  useEffect(() => {
    let wanted = true;
    load().then(
      (value) => wanted && setResult({ key, value }),
      (error: unknown) => wanted && setResult({ key, error }),
    );
    return () => (wanted = false);
  }, [key, reloads, ...refresh]);

  // What failed while the connection was down is tried again when it is back.
  useEffect(() => {
    if (!result.error) return;
    let wasLive = live.peek();
    return live.subscribe((isLive) => {
      if (isLive && !wasLive) reload();
      wasLive = isLive;
    });
  }, [result.error]);

  return result.key === key ? { ...result, reload } : { reload };
}

/** `useLoad` for what the person's own changes may alter and no event tells of. */
export const useFresh = <T,>(load: () => Promise<T>, subject: unknown[] = []) =>
  useLoad(load, subject, [changesMade.value]);

export const Spinner = () => <span class="spinner" aria-hidden="true" />;

/** Stands in for something that is loading. */
export const Loader = () => (
  <div class="loading" role="status">
    <Spinner /> Loading
  </div>
);

/** Stands in for something that is loading or has failed to. */
export function Pending({ of }: { of: Loading<unknown> }) {
  if (!of.error) return <Loader />;
  return (
    <div class="empty" role="alert">
      <p>{explain(of.error)}</p>
      <button class="button" onClick={of.reload}>
        Try again
      </button>
    </div>
  );
}

export function Empty({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children: ComponentChildren;
}) {
  return (
    <div class="empty">
      <span class="emblem">
        <Icon />
      </span>
      <h2>{title}</h2>
      {children}
    </div>
  );
}

interface PagedProps<T> {
  list: Lister<T>;
  subject?: unknown[];
  children: (items: T[]) => ComponentChildren;
}

/** A list that loads its first page, and further ones on request. */
export function Paged<T>({ list, subject, children }: PagedProps<T>) {
  const first = useFresh(() => call(list({})), subject);
  const [extended, setExtended] = useState<{ first: Page<T>; page: Page<T> }>();
  const start = first.value;
  if (!start) return <Pending of={first} />;
  const { items, next_cursor: cursor } = extended?.first === start ? extended.page : start;
  const more = () => {
    call(list({ cursor })).then(
      (next) => setExtended({ first: start, page: { ...next, items: [...items, ...next.items] } }),
      (error: unknown) => toast(explain(error)),
    );
  };
  return (
    <>
      {children(items)}
      {cursor && (
        <button class="button more" onClick={more}>
          Show more
        </button>
      )}
    </>
  );
}

/** Returns the time, and renders again at an interval. */
export function useNow(everyMs: number): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return now;
}
