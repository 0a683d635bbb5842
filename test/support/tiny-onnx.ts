const varint = (value) => (value < 128 ? [value] : [(value % 128) + 128, ...varint(Math.floor(value / 128))]);
const number = (field, value) => Buffer.from([field * 8, ...varint(value)]);

function bytes(field, ...parts) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.from([field * 8 + 2, ...varint(body.length)]), body]);
}

const [FLOAT, INT64] = [1, 7];
const declared = (field, name, type) => bytes(field, bytes(1, name), bytes(2, bytes(1, number(1, type))));

const MEANINGS = {
  '[UNK]': [0, 0, 0],
  '[CLS]': [0, 0, 0],
  '[SEP]': [0, 0, 0],
  car: [1, 0, 0],
  automobile: [1, 0, 0],
  milk: [0, 1, 0],
  rain: [0, 0, 1],
};

/** A real ONNX graph of one node, which looks each token up in a table, in ONNX's protobuf fields. */
function weights(rows, input, output) {
  const table = bytes(
    5,
    number(1, rows.length),
    number(1, rows[0].length),
    number(2, FLOAT),
    bytes(8, 'table'),
    bytes(9, Float32Array.from(rows.flat()).buffer),
  );
  const gather = bytes(1, bytes(1, 'table'), bytes(1, input), bytes(2, output), bytes(4, 'Gather'));
  const graph = bytes(
    7,
    gather,
    bytes(2, 'tiny'),
    table,
    declared(11, input, INT64),
    declared(12, output, FLOAT),
  );
  return Buffer.concat([number(1, 8), graph, bytes(8, number(2, 13))]);
}

/** The files of a sentence model, as Hugging Face lays them out. */
export const TINY_MODEL = {
  'onnx/model.onnx': weights(Object.values(MEANINGS), 'input_ids', 'last_hidden_state'),
  'tokenizer_config.json': '{}',
  'tokenizer.json': JSON.stringify({
    added_tokens: [],
    normalizer: { type: 'BertNormalizer', lowercase: true },
    pre_tokenizer: { type: 'BertPreTokenizer' },
    post_processor: { type: 'BertProcessing', cls: ['[CLS]', 1], sep: ['[SEP]', 2] },
    decoder: null,
    model: {
      type: 'WordPiece',
      unk_token: '[UNK]',
      continuing_subword_prefix: '##',
      vocab: Object.fromEntries(Object.keys(MEANINGS).map((token, id) => [token, id])),
    },
  }),
};

/** A cross-encoder whose logit is the number of words in the text, less one and the number in the query. */
export const TINY_RERANKER = {
  ...TINY_MODEL,
  'onnx/model.onnx': weights([[-1], [1]], 'token_type_ids', 'logits'),
};
