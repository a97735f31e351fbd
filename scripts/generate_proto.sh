#!/bin/sh
# Writes the Python code for proto/ into the package, or into the folder given.
set -eu
out=${1:-.}
python -m grpc_tools.protoc -Iproto --python_out="$out" --pyi_out="$out" --grpc_python_out="$out" \
    proto/filmstrip/v1/filmstrip.proto
