package io.millrace.ingest;

import io.millrace.columns.DecimalMark;
import io.millrace.columns.TextDictionary;
import io.millrace.druid.expression.Scope;
import io.millrace.event.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Shows inputs to Druid's expressions and filters. */
record InputScope(Function<String, InputField> inputs) implements Scope {
  @Override
  public Supplier<@Nullable Object> field(String name) {
    InputField input = inputs.apply(name);
    return () -> input.get().value();
  }

  @Override
  public <T> Supplier<T> oncePerValue(String name, Supplier<T> computation) {
    return new Memo<>(inputs.apply(name), computation);
  }

  /** Results by the text that gave them. It starts afresh when full, so unique values are cheap. */
  private static final class Memo<T> implements Supplier<T> {
    private static final int MAX_ENTRIES = 1 << 15;
    private static final int MAX_BYTES = 1 << 20;

    private final InputField input;
    private final Supplier<T> computation;
    private boolean comma;
    private TextDictionary texts = new TextDictionary();
    private final List<@Nullable T> results = new ArrayList<>();

    Memo(InputField input, Supplier<T> computation) {
      this.input = input;
      this.computation = computation;
    }

    @Override
    public T get() {
      Field field = input.get();
      if (field.kind() != Field.Kind.TEXT) {
        return computation.get();
      }
      if (results.size() == MAX_ENTRIES
          || texts.byteCount() > MAX_BYTES
          || comma != DecimalMark.isComma()) {
        // The same text may be another number in the next file.
        comma = DecimalMark.isComma();
        texts = new TextDictionary();
        results.clear();
      }
      int index = texts.intern(field.bytes(), field.start(), field.length()) - 1;
      if (index == results.size()) {
        results.add(null);
      }
      T result = results.get(index);
      if (result == null) {
        result = computation.get();
        results.set(index, result);
      }
      return result;
    }
  }
}
