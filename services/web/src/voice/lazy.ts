// Most visits record nothing, so this is loaded on first use.
import { lazy } from '../ui/lazy';

export const RecorderBar = lazy(async () => (await import('./RecorderBar')).RecorderBar);
export const UnsentRecording = lazy(async () => (await import('./RecorderBar')).UnsentRecording);
