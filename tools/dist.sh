#!/usr/bin/env bash
# dist.sh VERSION LDFLAGS [OS/ARCH...] builds an archive for each target into dist/,
# and for Linux also a Debian package. Call it through `make dist`.
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

version=$1 ldflags=$2
shift 2
[ $# -gt 0 ] || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
if [[ $* == *linux/* ]] && ! command -v dpkg-deb >/dev/null; then
  echo "$0: the Debian packages need dpkg-deb (brew install dpkg)" >&2
  exit 1
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
rm -rf dist
mkdir dist

# package ARCH FOLDER turns the content of an archive into a Debian package.
package() {
  local root=$work/deb-$1 debian_version
  # To dpkg, a hyphen starts the revision, and only a tilde sorts before the release.
  debian_version=$(sed -E 's/-(alpha|beta|rc)/~\1/; s/-/+/g' <<<"$version")
  mkdir -p "$root"/{DEBIAN,etc/bothy,etc/apt/apt.conf.d,usr/bin,usr/lib/bothy,lib/systemd/system,usr/share/doc/bothy}
  install -m 755 "$2/bothy" "$root/usr/bin/"
  install -m 755 infra/systemd/nightly-backup "$root/usr/lib/bothy/"
  install -m 644 infra/systemd/bothy* "$root/lib/systemd/system/"
  install -m 640 infra/deb/bothy.yaml "$root/etc/bothy/"
  install -m 644 infra/deb/apt.conf "$root/etc/apt/apt.conf.d/02autoremove-bothy"
  install -m 644 LICENSE "$root/usr/share/doc/bothy/copyright"
  cp -R "$2/docs" "$2/infra" "$root/usr/share/doc/bothy/"
  install -m 755 infra/deb/{postinst,prerm,postrm} "$root/DEBIAN/"
  printf '%s\n' /etc/bothy/bothy.yaml /etc/apt/apt.conf.d/02autoremove-bothy >"$root/DEBIAN/conffiles"
  sed "s/@VERSION@/$debian_version/; s/@ARCH@/$1/; s/@SIZE@/$(du -sk "$root" | cut -f1)/" infra/deb/control >"$root/DEBIAN/control"
  dpkg-deb --root-owner-group -Zgzip --build "$root" "dist/bothy_${debian_version}_$1.deb" >/dev/null
}

for target; do
  os=${target%/*} arch=${target#*/}
  name=bothy-$version-$os-$arch
  echo "Building $name"
  mkdir "$work/$name"
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -buildvcs=false -trimpath -ldflags "-s -w $ldflags" -o "$work/$name/" ./services/server/cmd/bothy
  # Only tracked files: infra/ is also where Compose keeps its password.
  git ls-files -z LICENSE docs infra | tar -c --null -T - -f - | tar -x -C "$work/$name" -f -
  chmod -R a+rX "$work/$name"
  tar -czf "dist/$name.tar.gz" --owner=0 --group=0 -C "$work" "$name"
  [ "$os" != linux ] || package "$arch" "$work/$name"
done
(cd dist && shasum -a 256 bothy* >SHA256SUMS)
ls dist
