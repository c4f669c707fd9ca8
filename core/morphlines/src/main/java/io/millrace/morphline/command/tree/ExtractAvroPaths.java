package io.millrace.morphline.command.tree;

import io.millrace.morphline.host.Site;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import org.apache.avro.generic.GenericContainer;
import org.apache.avro.generic.GenericEnumSymbol;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;

/** Paths in an Avro datum. It follows the values and not the schema, so unions are no obstacle. */
public final class ExtractAvroPaths extends ExtractPaths<Object> {
  public ExtractAvroPaths(Site site) {
    super(site, Object.class);
  }

  @Override
  boolean isRoot(@Nullable Object body) {
    return body instanceof GenericContainer;
  }

  @Override
  @Nullable Object member(Object node, String name) {
    if (node instanceof GenericRecord record) {
      return record.hasField(name) ? record.get(name) : null;
    }
    if (node instanceof Map<?, ?> map) {
      return map.containsKey(name) ? map.get(name) : map.get(new Utf8(name));
    }
    return null;
  }

  @Override
  @Nullable Iterable<?> elements(Object node) {
    return node instanceof Collection<?> array ? array : null;
  }

  @Override
  @Nullable Iterable<?> children(Object node) {
    if (node instanceof IndexedRecord record) {
      return record.getSchema().getFields().stream().map(field -> record.get(field.pos())).toList();
    }
    return node instanceof Map<?, ?> map ? map.values() : elements(node);
  }

  @Override
  Object scalar(Object node) {
    if (node instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return bytes;
    }
    if (node instanceof GenericFixed fixed) {
      return fixed.bytes();
    }
    return node instanceof CharSequence || node instanceof GenericEnumSymbol<?>
        ? node.toString()
        : node;
  }
}
