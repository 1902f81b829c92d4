package locationtest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"example.com/bothy/services/server/internal/modules/files/domain/picture/picturetest"
)

const (
	pictures = "-f lavfi -i testsrc=size=64x48:rate=4:duration=2 "
	sound    = "-f lavfi -i sine=duration=2:sample_rate=8000 "
	film     = pictures + sound + "-pix_fmt yuv420p "
	located  = "-metadata location=" + position + " "
	inPieces = "-g 2 -movflags frag_keyframe+empty_moov"
)

// Box returns a box of the ISO base media file format.
func Box(kind string, content ...[]byte) []byte {
	body := slices.Concat(content...)
	return slices.Concat(number(binary.BigEndian, len(body)+8, 4), []byte(kind), body)
}

func number(order binary.AppendByteOrder, value, width int) []byte {
	data := order.AppendUint64(nil, uint64(value)) //nolint:gosec // No sample has a negative one.
	if order == binary.AppendByteOrder(binary.BigEndian) {
		return data[8-width:]
	}
	return data[:width]
}

// tag lets exiftool write the location into every place that it knows in the file name.
func (s Studio) tag(name string) []byte {
	s.run("exiftool -m -overwrite_original -GPSLatitude=57.0686 -GPSLatitudeRef=N -GPSAreaInformation=" + Place +
		" -XMP:GPSLatitude=57.0686 -XMP:City=" + Place + " -IPTC:City=" + Place + " -EXIF:Orientation#=6 " + name)
	return s.read(name)
}

func (s Studio) photo() []byte {
	s.write("photo.jpg", picturetest.Plain(s.t, "image/jpeg", 64, 48))
	return s.tag("photo.jpg")
}

func (s Studio) heif(name string) []byte {
	s.write("plain.jpg", picturetest.Plain(s.t, "image/jpeg", 64, 64))
	s.run("heif-enc plain.jpg -o " + name)
	return s.tag(name)
}

// subtitled returns a film with text as its two subtitles.
func (s Studio) subtitled(name, text, arguments string) []byte {
	return s.WithCues(name, arguments, text, text)
}

// WithCues returns a film with one subtitle for each second. The arguments are for ffmpeg.
func (s Studio) WithCues(name, arguments string, cues ...string) []byte {
	var text []byte
	for i, cue := range cues {
		text = fmt.Appendf(text, "%d\n00:00:%02d,000 --> 00:00:%02d,000\n%s\n\n", i+1, i, i+1, cue)
	}
	s.write("text.srt", text)
	return s.ffmpeg(name, "-i text.srt "+film+arguments)
}

// timeLapse returns a film whose frames are a plain picture and then one with a location, in the format of extension.
func (s Studio) timeLapse(name, extension string) []byte {
	s.ffmpeg("1"+extension, pictures+"-frames:v 1")
	s.ffmpeg("2"+extension, pictures+"-frames:v 1")
	s.run("exiftool -overwrite_original -GPSLatitude=57.0686 -XMP:City=" + Place + " 2" + extension)
	return s.ffmpeg(name, "-framerate 1 -i %d"+extension+" -c copy")
}

// WithMotionPhoto returns a Matroska film with a photo attached, which a clip with a location follows.
func (s Studio) WithMotionPhoto() []byte {
	s.write("motion.jpg", append(s.photo(), s.ffmpeg("a.mov", film+located)...))
	return s.ffmpeg("a.mkv", film+"-attach motion.jpg -metadata:s:t mimetype=image/jpeg")
}

// misdirected returns a film whose track of camera motion claims to start where the frames do.
func (s Studio) misdirected() []byte {
	const firstOffsetAt = 12
	content := s.actionCamera("")
	frames, motion := bytes.Index(content, []byte("stco")), bytes.LastIndex(content, []byte("stco"))
	copy(content[motion+firstOffsetAt:][:4], content[frames+firstOffsetAt:])
	return content
}

// actionCamera returns a film with a track of camera motion, made from one of subtitles of the same size.
func (s Studio) actionCamera(arguments string) []byte {
	const positionRecord = "\x00\x00\x05\x00"
	record := []byte(positionRecord)
	for _, value := range []float64{57.0686, -3.669, 339} {
		record = binary.LittleEndian.AppendUint64(record, math.Float64bits(value))
	}
	record = append(record, Place...)
	text := strings.Repeat("x", len(record)-2)
	content := s.subtitled("camm.mp4", text, "-c:s mov_text "+arguments)
	return []byte(strings.NewReplacer("sbtl", "meta", "tx3g", "camm",
		string(number(binary.BigEndian, len(text), 2))+text, string(record)).Replace(string(content)))
}

// InLastBox appends to the content of the mdat box that ends a film.
func (s Studio) InLastBox(content, more []byte) []byte {
	at := bytes.Index(content, []byte("mdat")) - 4
	require.Len(s.t, content, at+int(binary.BigEndian.Uint32(content[at:])))
	return slices.Concat(content[:at], Box("mdat", content[at+8:], more))
}

// Located makes, by the name of the file, each sample whose location can be removed.
var Located = map[string]func(s Studio) []byte{
	"photo.heic": func(s Studio) []byte { return s.heif("a.heic") },
	"photo.avif": func(s Studio) []byte { return s.heif("a.avif") },
	"motion.heic": func(s Studio) []byte {
		return append(s.heif("a.heic"), Box("mpvd", s.ffmpeg("a.mov", film+located))...)
	},
	"edited.heic": func(s Studio) []byte { return s.InLastBox(s.heif("a.heic"), []byte(Place)) },
	"sequence.avifs": func(s Studio) []byte {
		s.ffmpeg("a.avif", pictures+"-pix_fmt yuv420p -cpu-used 8")
		return s.tag("a.avif")
	},
	"photo.jxl": func(s Studio) []byte {
		s.ffmpeg("a.jxl", pictures+"-frames:v 1")
		return s.tag("a.jxl")
	},
	"scan.tiff": func(s Studio) []byte {
		s.ffmpeg("a.tiff", pictures+"-frames:v 1")
		return s.tag("a.tiff")
	},
	"pages.tiff":      func(s Studio) []byte { return s.pages(newTIFF(binary.BigEndian, 4)) },
	"big-intel.tiff":  func(s Studio) []byte { return s.pages(newTIFF(binary.LittleEndian, 8)) },
	"big-endian.tiff": func(s Studio) []byte { return s.pages(newTIFF(binary.BigEndian, 8)) },
	"raw.nef":         func(s Studio) []byte { return s.Raw("NIKON CORPORATION", nikonNote()) },

	"loci.mp4":      func(s Studio) []byte { return s.ffmpeg("a.mp4", film+located+"-movflags faststart") },
	"phone.3gp":     func(s Studio) []byte { return s.ffmpeg("a.3gp", film+located+"-c:v libx264 -c:a aac") },
	"fragments.mp4": func(s Studio) []byte { return s.ffmpeg("a.mp4", film+located+inPieces) },
	"upright.mov": func(s Studio) []byte {
		s.ffmpeg("a.mov", film)
		return s.ffmpeg("b.mov", "-i a.mov -c copy -metadata:s:v rotate=90 "+located)
	},
	"classic.mov": func(s Studio) []byte {
		// Old cameras start with the samples, and the type of such a file is not recognised.
		content := s.ffmpeg("a.mov", film+located)
		movie := bytes.LastIndex(content, []byte("moov")) - 4
		return append(Box("mdat", content[8:movie]), content[movie:]...)
	},
	"keys.mov": func(s Studio) []byte {
		return s.ffmpeg("a.mov",
			film+"-movflags use_metadata_tags -metadata com.apple.quicktime.location.ISO6709="+position)
	},
	"tagged.mp4": func(s Studio) []byte {
		s.ffmpeg("a.mp4", film)
		s.run("exiftool -overwrite_original -Keys:GPSCoordinates=57.0686,-3.669 -XMP:City=" + Place +
			" -ItemList:GPSCoordinates=57.0686,-3.669 -UserData:GPSCoordinates=57.0686,-3.669 a.mp4")
		return s.read("a.mp4")
	},
	"edited.mp4": func(s Studio) []byte { return append(s.ffmpeg("a.mp4", film), Box("free", []byte(position))...) },
	"memo.m4a": func(s Studio) []byte {
		s.photo()
		return s.ffmpeg("a.m4a",
			"-i photo.jpg "+sound+located+"-map 0 -map 1 -c:v copy -disposition:v attached_pic -metadata title=Minutes")
	},
	"uncompressed.mov": func(s Studio) []byte { return s.ffmpeg("a.mov", film+located+"-ac 2 -c:a pcm_s16le") },
	"adpcm.mov":        func(s Studio) []byte { return s.ffmpeg("a.mov", film+located+"-c:a adpcm_ima_qt") },
	"frames.mov": func(s Studio) []byte {
		s.photo()
		return s.ffmpeg("a.mov", "-i photo.jpg -c copy")
	},
	"lapse.mp4":            func(s Studio) []byte { return s.timeLapse("a.mp4", ".jpg") },
	"lapse.mkv":            func(s Studio) []byte { return s.timeLapse("a.mkv", ".jpg") },
	"retouched.tiff":       func(Studio) []byte { return retouched() },
	"action.mp4":           func(s Studio) []byte { return s.actionCamera("") },
	"action-fragments.mp4": func(s Studio) []byte { return s.actionCamera(inPieces) },
	"action-chained.mp4":   func(s Studio) []byte { return s.actionCamera(inPieces + "+omit_tfhd_offset") },
	"action-streamed.mp4":  func(s Studio) []byte { return s.actionCamera(inPieces + "+default_base_moof") },
	"drone.mp4":            func(s Studio) []byte { return s.subtitled("a.mp4", DroneText, "-c:s mov_text") },
	"dashcam.mp4": func(s Studio) []byte {
		block := Box("free", []byte("GPS "+position), make([]byte, 100))
		return s.InLastBox(s.ffmpeg("a.mp4", film+"-movflags faststart"), slices.Concat(block, []byte("frame"), block))
	},
	"clip.mkv": func(s Studio) []byte {
		s.photo()
		return s.ffmpeg("a.mkv", film+located+"-attach photo.jpg -metadata:s:t mimetype=image/jpeg")
	},
	"clip.webm": func(s Studio) []byte { return s.ffmpeg("a.webm", film+located+"-c:v libvpx -live 1") },
}

// DroneText is what a drone writes as each subtitle.
const DroneText = "F/2.8, SS 320, ISO 100, EV 0, GPS (-3.6690, 57.0686, 19), D 24.26m, H 6.00m"

// Ordinary makes each sample that has nothing to remove.
var Ordinary = map[string]func(s Studio) []byte{
	"screen.mp4":    func(s Studio) []byte { return s.ffmpeg("a.mp4", film) },
	"screen.mov":    func(s Studio) []byte { return s.ffmpeg("a.mov", film+"-timecode 01:00:00:00 -c:a pcm_s16le") },
	"screen.mkv":    func(s Studio) []byte { return s.ffmpeg("a.mkv", film) },
	"screen.webm":   func(s Studio) []byte { return s.ffmpeg("a.webm", film+"-c:v libvpx -live 1") },
	"screen.bmp":    func(s Studio) []byte { return s.ffmpeg("a.bmp", pictures+"-frames:v 1") },
	"screen.jxl":    func(s Studio) []byte { return s.ffmpeg("a.jxl", pictures+"-frames:v 1") },
	"screen.tiff":   func(s Studio) []byte { return s.ffmpeg("a.tiff", pictures+"-frames:v 1") },
	"subtitles.mp4": func(s Studio) []byte { return s.subtitled("a.mp4", "Pi is 3.14159, says the GPS.", "-c:s mov_text") },
	"subtitles.mkv": func(s Studio) []byte { return s.subtitled("a.mkv", "Pi is 3.14159, says the GPS.", "") },
	"voice.webm":    func(s Studio) []byte { return s.ffmpeg("a.webm", sound+"-live 1") },
	"voice.mp4":     func(s Studio) []byte { return s.ffmpeg("a.mp4", sound+inPieces) },
	"voice.ogg":     func(s Studio) []byte { return s.ffmpeg("a.ogg", sound+"-c:a libopus") },
	"voice.wav":     func(s Studio) []byte { return s.ffmpeg("a.wav", sound) },
	"song.m4a":      func(s Studio) []byte { return s.ffmpeg("a.m4a", sound+"-metadata title=Air -metadata artist=Sam") },
	"song.mp3":      func(s Studio) []byte { return s.ffmpeg("a.mp3", sound+"-metadata title=Air") },
	"voice.caf":     func(s Studio) []byte { return s.ffmpeg("a.caf", sound) },
	"frames.mkv":    func(s Studio) []byte { return s.ffmpeg("a.mkv", pictures+"-c:v mjpeg") },
	"drawn.mov":     func(s Studio) []byte { return s.ffmpeg("a.mov", pictures+"-c:v png") },
	"font.mkv": func(s Studio) []byte {
		s.write("a.otf", []byte("OTTO and its tables"))
		return s.ffmpeg("a.mkv", film+"-attach a.otf -metadata:s:t mimetype=font/otf")
	},
	"unfinished.webm": func(s Studio) []byte {
		content := s.ffmpeg("a.webm", sound+"-live 1")
		return content[:len(content)-100]
	},
	"unfinished.mp4": func(s Studio) []byte {
		content := s.ffmpeg("a.mp4", film+"-movflags faststart")
		return content[:len(content)-100]
	},
}

// Uncleanable makes each sample that keeps a location, or may.
var Uncleanable = map[string]func(s Studio) []byte{
	"clip.avi":  func(s Studio) []byte { return s.ffmpeg("a.avi", film) },
	"clip.mts":  func(s Studio) []byte { return s.ffmpeg("a.m2ts", film) },
	"clip.ts":   func(s Studio) []byte { return s.ffmpeg("a.ts", film) },
	"photo.jp2": func(s Studio) []byte { return s.ffmpeg("a.jp2", pictures+"-frames:v 1") },
	"memo.mp3":  func(s Studio) []byte { return s.ffmpeg("a.mp3", sound+located) },
	"memo.ogg":  func(s Studio) []byte { return s.ffmpeg("a.ogg", sound+located+"-c:a libopus") },
	"drone.mkv": func(s Studio) []byte { return s.subtitled("a.mkv", DroneText, "") },
	"memo.caf":  func(s Studio) []byte { return s.ffmpeg("a.caf", sound+located) },
	"memo.wv":   func(s Studio) []byte { return s.ffmpeg("a.wv", sound+located) },
	"clip.nut":  func(s Studio) []byte { return s.ffmpeg("a.nut", film+located) },
	"drawn.mp4": func(s Studio) []byte { return s.timeLapse("a.mp4", ".png") },
	"drawn.mkv": func(s Studio) []byte { return s.timeLapse("a.mkv", ".png") },
	"scans.mov": func(s Studio) []byte { return s.timeLapse("a.mov", ".tiff") },
	"attached.mkv": func(s Studio) []byte {
		s.ffmpeg("a.mp4", film+located)
		return s.ffmpeg("a.mkv", film+"-attach a.mp4 -metadata:s:t mimetype=video/mp4")
	},
	"handler.mov": func(s Studio) []byte {
		return bytes.Replace(s.ffmpeg("a.mov", film), []byte("mhlrvide"), []byte("mhlrMPEG"), 1)
	},
	"mislabelled.mov": func(s Studio) []byte {
		return bytes.Replace(s.ffmpeg("a.mov", film), []byte("mhlrvide"), []byte("mhlrmeta"), 1)
	},
	"misdirected.mp4": Studio.misdirected,
	"stale.tiff":      func(Studio) []byte { return staleTIFF(0x111, 0x117) },
	"stale-page.tiff": func(Studio) []byte {
		f := newTIFF(binary.LittleEndian, 4)
		second := f.directory(0, f.long(0x111, f.add([]byte(tiffPixels))), f.long(0x117, len(tiffPixels)))
		return f.startingAt(f.directory(second, f.long(0x8825, second)))
	},
	"stale-tiles.tiff": func(Studio) []byte { return staleTIFF(0x144, 0x145) },
	"photo.raf":        func(s Studio) []byte { return append([]byte("FUJIFILMCCD-RAW 0201\x00\x00"), s.photo()...) },
	"photo.cr3": func(s Studio) []byte {
		return bytes.ReplaceAll(s.ffmpeg("a.mov", film+located), []byte("avc1"), []byte("CRAW"))
	},
	"cut.mov": func(s Studio) []byte {
		content := s.ffmpeg("a.mov", film+located)
		return content[:len(content)-1]
	},
	"map.tiff": func(Studio) []byte {
		const tiePoints = 0x8482
		f := newTIFF(binary.LittleEndian, 4)
		return f.startingAt(f.directory(0, tiffTag{tiePoints, 12, 6, make([]byte, 48)}))
	},
	"trailer.mp4": func(s Studio) []byte { return append(s.ffmpeg("a.mp4", film), "\x01\x02\x03\x04"+position...) },
	"camcorder.mp4": func(s Studio) []byte {
		return s.InLastBox(s.ffmpeg("a.mp4", film+"-movflags faststart"), []byte("\x08\x00\x20\x0c\x9a\x66MDPM"))
	},
}
