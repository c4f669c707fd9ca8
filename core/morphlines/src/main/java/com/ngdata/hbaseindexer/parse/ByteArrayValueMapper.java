package com.ngdata.hbaseindexer.parse;

import java.util.Collection;

/**
 * Turns a cell into values. It has the Lily indexer's name, so that mappers built for that link.
 */
public interface ByteArrayValueMapper {
  Collection<?> map(byte[] cell);
}
