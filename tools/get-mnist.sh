#!/usr/bin/env bash
# Prints a folder of MNIST's IDX files, after downloading them into the folder given, from MNIST_URL if that is set.
# Offline, it says so and gives Debian's Fashion-MNIST, which has the same form.
set -euo pipefail

folder=${1:?usage: get-mnist.sh FOLDER}
mirror=${MNIST_URL:-https://ossci-datasets.s3.amazonaws.com/mnist}
# SHA-256 of the uncompressed bytes, since mirrors compress differently.
declare -A checksums=(
  [train-images-idx3-ubyte]=ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db
  [train-labels-idx1-ubyte]=65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5
  [t10k-images-idx3-ubyte]=0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7
  [t10k-labels-idx1-ubyte]=ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2
)

mkdir -p "$folder"
for name in "${!checksums[@]}"; do
  file=$folder/$name.gz
  [[ -f $file ]] && continue
  if ! curl --fail --silent --show-error --location --connect-timeout 15 --output "$file.partial" "$mirror/$name.gz"; then
    rm -f "$file.partial"
    echo "MNIST cannot be downloaded, so this uses Fashion-MNIST: pictures of clothes, on which accuracy is lower" >&2
    "$(dirname "$0")/install-packages.sh" dataset-fashion-mnist >&2
    echo /usr/share/datasets/fashion-mnist
    exit 0
  fi
  if [[ $(gzip --decompress <"$file.partial" | sha256sum) != "${checksums[$name]}  -" ]]; then
    rm "$file.partial"
    echo "error: $mirror/$name.gz has the wrong checksum" >&2
    exit 2
  fi
  mv "$file.partial" "$file"
done
echo "$folder"
