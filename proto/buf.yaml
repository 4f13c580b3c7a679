version: v2
lint:
  use:
    - STANDARD
    - COMMENT_SERVICE
    - COMMENT_RPC
    - COMMENT_MESSAGE
    - COMMENT_FIELD
    - COMMENT_ONEOF
    - COMMENT_ENUM
    - COMMENT_ENUM_VALUE
breaking:
  use:
    - FILE
