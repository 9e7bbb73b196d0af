	.byte 42
