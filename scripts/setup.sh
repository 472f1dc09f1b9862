# shellcheck shell=bash
# Set-up that the other scripts share. It talks on standard error, and only when it has work to do.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

build_packages=(
  g++ cmake ninja-build pkg-config libhwy-dev nlohmann-json3-dev rapidjson-dev
  libjpeg-dev libpng-dev libtiff-dev libwebp-dev libgif-dev libmd-dev zlib1g-dev
  libdeflate-dev libisal-dev libnifti2-dev libopencv-core-dev libopencv-imgproc-dev
  libprotobuf-dev protobuf-compiler libflatbuffers-dev
)

# Installs those of the named Debian or Ubuntu packages that are missing.
install_packages() {
  command -v apt-get >/dev/null || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -x installed >/dev/null ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "halfpixel: installing with apt-get: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  if ((EUID != 0)) && ! command -v sudo >/dev/null; then
    echo "halfpixel: there is no sudo; install these as root, and run this again" >&2
    return 2
  fi
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends -o Dpkg::Use-Pty=0 "${missing[@]}" >/dev/null
}

# Prints the address that this machine takes Debian's packages from.
debian_mirror() {
  # shellcheck disable=SC2016 # apt expands it.
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p | grep . ||
    { echo "halfpixel: apt knows no Debian mirror" >&2 && return 1; }
}

# python_environment NAME REQUIREMENT... prints the folder of a virtual environment that has them.
# A new one is made by `$python3`, if that is set.
python_environment() {
  local folder=${XDG_CACHE_HOME:-$HOME/.cache}/halfpixel/envs/$1
  shift
  if [[ $(cat "$folder/installed" 2>/dev/null) != "$*" ]]; then
    install_packages python3-venv || return
    echo "halfpixel: installing into $folder: $*" >&2
    { [[ -x $folder/bin/pip ]] || "${python3:-python3}" -m venv "$folder"; } &&
      "$folder/bin/pip" install -q "$@" >&2 || return
    echo "$*" >"$folder/installed"
  fi
  echo "$folder"
}

# Configures build/ in Release, with any further CMake arguments.
configure() {
  install_packages "${build_packages[@]}"
  local generator=()
  [[ -f $root/build/CMakeCache.txt ]] || generator=(-G Ninja)
  cmake -S "$root" -B "$root/build" "${generator[@]}" -DCMAKE_BUILD_TYPE=Release \
    --log-level=WARNING "$@" >&2
}

# configure_sanitized FOLDER [CMAKE ARGUMENTS...] also sets `python` to the tests' interpreter.
configure_sanitized() {
  install_packages "${build_packages[@]}" catch2 clang-22 libclang-rt-22-dev libomp-22-dev llvm-22
  python=$(python_environment sanitize pytest numpy pillow)/bin/python
  cmake -S "$root" -B "$root/$1" -G Ninja --log-level=WARNING \
    -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_BUILD_TYPE=None -DHALFPIXEL_SANITIZE=ON \
    -DHALFPIXEL_INSTALL=OFF -DPython3_EXECUTABLE="$python" "${@:2}" >&2
  # A report must not pass for one of the program's own exit statuses.
  export ASAN_OPTIONS=exitcode=99:handle_abort=1 HALFPIXEL_SANITIZED=1
  export UBSAN_OPTIONS=exitcode=99:halt_on_error=1:print_stacktrace=1
  # Clang's OpenMP keeps a few blocks until the end, and its idle threads would slow other tests.
  echo leak:libomp.so >"$root/$1/leaks.txt"
  export LSAN_OPTIONS=suppressions=$root/$1/leaks.txt:print_suppressions=0 OMP_WAIT_POLICY=passive
}
