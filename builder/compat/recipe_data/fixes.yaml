version: 1
fixes: []
