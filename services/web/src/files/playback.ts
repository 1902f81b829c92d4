import { useLayoutEffect, useRef } from 'preact/hooks';

/** Why a player has failed. Only a connection that breaks while it plays can be told from all other causes. */
export type PlayFailure = 'interrupted' | 'unknown';

export const failureOf = ({ error }: HTMLMediaElement): PlayFailure =>
  error?.code === MediaError.MEDIA_ERR_NETWORK ? 'interrupted' : 'unknown';

let playing: HTMLMediaElement | undefined;

/** Where each address was when its player left the page, in seconds. */
const leftAt = new Map<string, number>();

/** Pauses whatever plays. */
export function silence(): void {
  playing?.pause();
}

/**
 * Returns a ref for an audio or video element. Playing it pauses any other, and it starts where an earlier player of
 * the same address left off, such as before a change of channel.
 */
export function usePlayback<T extends HTMLMediaElement>(src: string) {
  const element = useRef<T>(null);
  useLayoutEffect(() => {
    const media = element.current;
    if (!media) return;
    const position = leftAt.get(src);
    if (position) media.currentTime = position;
    media.onplay = () => {
      if (playing !== media) silence();
      playing = media;
    };
    return () => {
      if (media.currentTime && !media.ended) leftAt.set(src, media.currentTime);
      else leftAt.delete(src);
      if (playing === media) playing = undefined;
      // A removed element would go on loading, and hold one of the few connections that a browser makes to a host.
      media.removeAttribute('src');
      media.load();
    };
  }, []);
  return element;
}
