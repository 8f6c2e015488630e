# shellcheck shell=bash
# What search/embed is tested against: the reference tokenizer, ONNX Runtime,
# qemu-user for other processors, and Ollama. Sourced by .ci/run.

if ! command -v qemu-aarch64 >/dev/null; then
	apt-get update -qq
	apt-get install -y -qq --no-install-recommends qemu-user
fi

"$SEXTANT_TEST_VENV/bin/pip" install -q --disable-pip-version-check 'tokenizers~=1.0.0' 'onnxruntime>=1.20,<2'

export SEXTANT_TEST_REFERENCE="$CACHE/minilm-reference"

# fetch_reference REPOSITORY/resolve/REVISION[/FOLDER] FILE...
fetch_reference() {
	local from="${HF_ENDPOINT:-https://huggingface.co}/$1" file to
	for file in "${@:2}"; do
		to="$SEXTANT_TEST_REFERENCE/$file"
		if [ ! -e "$to" ]; then
			curl -fsSL --retry 3 --create-dirs -o "$to.part" "$from/$file"
			mv "$to.part" "$to"
		fi
	done
}
fetch_reference Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9/onnx \
	model.onnx model_quantized.onnx
fetch_reference sentence-transformers/all-MiniLM-L6-v2/resolve/1110a243fdf4706b3f48f1d95db1a4f5529b4d41 \
	config.json modules.json 1_Pooling/config.json tokenizer.json tokenizer_config.json

export PATH="$PATH:$CACHE/ollama/bin"
if ! command -v ollama >/dev/null; then
	micromamba create -q -y -p "$CACHE/ollama" -c conda-forge 'ollama=0.24.0=cpu*'
fi
