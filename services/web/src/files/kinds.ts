import type { StoredFile } from '../api/types';

/** How a servable file is shown in a message. */
export type FileKind = 'image' | 'audio' | 'video' | 'text' | 'document' | 'other';

/** The server makes no thumbnails of these. Any other image without one is damaged or has too many pixels to show. */
const imagesShownWhole = ['image/avif', 'image/bmp'];

/** Every reader would fetch the whole image only to see it small. */
const maxWholeImageBytes = 10 << 20;

const textTypes = /^text\/(?!rtf)|^application\/(.+\+)?(json|x-ndjson|xml|x-subrip)$/;

/** Older Office formats have no extracted text, and the server says so when it is asked. */
const officeTypes = /^application\/(msword|vnd\.ms-(excel|powerpoint))$/;

export function kindOf(file: StoredFile): FileKind {
  const type = file.mime_type;
  if (file.thumbnails.length || (imagesShownWhole.includes(type) && file.size_bytes <= maxWholeImageBytes))
    return 'image';
  if (type.startsWith('audio/')) return 'audio';
  if (type.startsWith('video/')) return 'video';
  if (textTypes.test(type)) return 'text';
  return (file.text_status && file.text_status !== 'unsupported') || officeTypes.test(type) ? 'document' : 'other';
}

/** The end of a name after its last dot, in lower case, or nothing. */
export const extensionOf = (file: StoredFile) => /\.([a-z0-9+]+)$/i.exec(file.original_name)?.[1]?.toLowerCase() ?? '';

const mediaExtensions = [
  ...'jpg jpeg jpe jfif mpo png apng gif webp heic heif hif avif jxl jp2 psd tif tiff'.split(' '),
  ...'dng arw cr2 cr3 crw iiq mrw nef orf pef raf rw2 srw x3f'.split(' '),
  ...'mov qt mp4 m4v 3gp 3g2 avi mkv webm mts m2ts mpg mpeg mxf ogv wmv'.split(' '),
  ...'aac aif aiff amr flac m4a mka mp3 oga ogg opus wav wma'.split(' '),
];

/** Whether a file may be a photo or a recording. Until its check ends, only the name tells, if it has an extension. */
export const mayHoldLocation = (file: StoredFile) => ['', ...mediaExtensions].includes(extensionOf(file));
