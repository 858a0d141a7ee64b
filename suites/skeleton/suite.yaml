# yaml-language-server: $schema=.schema/suite.json
format: 2
name: skeleton
description: A lending library with one desk.
