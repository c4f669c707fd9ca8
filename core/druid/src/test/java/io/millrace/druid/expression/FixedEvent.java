package io.millrace.druid.expression;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** One event, which notes how it is read. */
final class FixedEvent implements Scope {
  final List<String> remembered = new ArrayList<>();
  int reads;
  private final Map<String, Object> fields;

  FixedEvent(Map<String, Object> fields) {
    this.fields = fields;
  }

  @Override
  public Supplier<Object> field(String name) {
    return () -> {
      reads++;
      return fields.get(name);
    };
  }

  @Override
  public <T> Supplier<T> oncePerValue(String name, Supplier<T> computation) {
    remembered.add(name);
    return computation;
  }
}
