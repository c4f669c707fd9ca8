package io.millrace.morphline.command.tree;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.ResolvingDecoder;
import org.jspecify.annotations.Nullable;

/**
 * Reads generic data with the entries of maps in the order that Kite gives. That is the order of a
 * hash table, and Avro's strings have changed their hash codes since.
 */
final class DatumReader extends GenericDatumReader<Object> {
  /** The capacity that Avro chose for each map that is being read. */
  private final Deque<Integer> capacities = new ArrayDeque<>();

  DatumReader(@Nullable Schema writer, @Nullable Schema reader) {
    // Avro's fast reader would instantiate classes that a schema names.
    super(writer, reader, new GenericData().setFastReaderEnabled(false));
  }

  @Override
  protected Object newMap(Object reusable, int size) {
    capacities.push(size);
    return new LinkedHashMap<>();
  }

  @Override
  protected Object readMap(Object reusable, Schema schema, ResolvingDecoder in) throws IOException {
    int depth = capacities.size();
    try {
      Map<?, ?> written = (Map<?, ?>) super.readMap(reusable, schema, in);
      Map<String, Map.Entry<?, ?>> hashed = new HashMap<>(capacities.element());
      written.entrySet().forEach(entry -> hashed.put(entry.getKey().toString(), entry));
      Map<Object, @Nullable Object> ordered = new LinkedHashMap<>();
      hashed.values().forEach(entry -> ordered.put(entry.getKey(), entry.getValue()));
      return ordered;
    } finally {
      if (capacities.size() > depth) {
        capacities.pop();
      }
    }
  }
}
