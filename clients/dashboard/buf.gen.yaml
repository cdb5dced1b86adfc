# Types for the API's JSON form. The sources import them as types alone, so bundling needs none.
version: v2
clean: true
inputs:
  - directory: ../../protos
plugins:
  - local: node_modules/.bin/protoc-gen-ts_proto
    out: generated
    strategy: all
    opt:
      - onlyTypes=true
      - stringEnums=true
      - enumsAsLiterals=true
      - unrecognizedEnum=false
      - useDate=string
      - forceLong=string
      - useAsyncIterable=true
      - exportCommonSymbols=false
      - outputIndex=true
