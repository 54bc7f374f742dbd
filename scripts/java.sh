# shellcheck shell=bash
# Finds Java 17 or newer for scripts/run, or installs a private one.

is_recent_java() {
    local version
    version=$("$1" -version 2>&1) || return 1
    [[ $version =~ version\ \"([0-9]+) ]] && ((BASH_REMATCH[1] >= 17))
}

use_private_java() {
    local home
    for home in "$1"/conda/lib/jvm "$1"/jdk/* "$1"/jdk/*/Contents/Home; do
        if is_recent_java "$home/bin/java"; then
            export JAVA_HOME=$home
            return
        fi
    done
    return 1
}

install_private_java() {
    local folder=$1 python=$2 tool
    for tool in micromamba mamba conda; do
        command -v $tool >/dev/null &&
            $tool create --yes --quiet --prefix "$folder/conda" --override-channels --channel conda-forge 'openjdk=17' &&
            return
    done
    "$python" -m pip install --quiet install-jdk &&
        "$python" -c 'import jdk, sys; jdk.install("17", jre=True, path=sys.argv[1])' "$folder/jdk" 2>/dev/null
}

java_install_line() {
    if command -v apt-get >/dev/null; then echo "sudo apt-get install default-jre-headless"
    elif command -v dnf >/dev/null; then echo "sudo dnf install java-21-openjdk-headless"
    elif command -v brew >/dev/null; then echo "brew install --cask temurin@17"
    else echo "conda install --channel conda-forge openjdk=17"
    fi
}

ensure_java() {
    local folder=$1 python=$2
    [[ -n ${JAVA_HOME:-} ]] && is_recent_java "$JAVA_HOME/bin/java" && return
    unset JAVA_HOME
    is_recent_java java && return
    use_private_java "$folder" && return
    echo "Java 17 or newer is missing; installing a private one in $folder." >&2
    install_private_java "$folder" "$python" >&2 && use_private_java "$folder" && return
    printf 'That did not work. Install Java with this line, then run again:\n\n    %s\n' "$(java_install_line)" >&2
    exit 1
}
