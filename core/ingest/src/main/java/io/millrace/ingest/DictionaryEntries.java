package io.millrace.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import io.millrace.columns.ExactIntegers;
import io.millrace.columns.MultiValue;
import io.millrace.columns.NestedValue;
import io.millrace.event.Field;
import io.millrace.event.TemporalValue;
import io.millrace.pipeline.Columns;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Base64;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a dictionary entry of a field that is neither null nor text. */
interface DictionaryEntries {
  byte @Nullable [] of(Field field);

  /** For a string dimension. Numbers and booleans become text the Java way, as in Druid. */
  static DictionaryEntries strings(Columns.ListHandling lists) {
    byte[] yes = "true".getBytes(UTF_8);
    byte[] no = "false".getBytes(UTF_8);
    return field -> {
      Object value = field.value();
      if (value instanceof Boolean flag) {
        return flag ? yes : no;
      }
      List<?> list = asList(value);
      if (list == null) {
        return String.valueOf(text(value)).getBytes(UTF_8);
      }
      Stream<@Nullable String> texts = list.stream().map(DictionaryEntries::text);
      if (lists != Columns.ListHandling.ARRAY) {
        texts = texts.sorted(Comparator.nullsFirst(Comparator.naturalOrder()));
      }
      List<@Nullable String> elements =
          (lists == Columns.ListHandling.SORTED_SET ? texts.distinct() : texts).toList();
      if (elements.size() > 1) {
        return MultiValue.encode(elements);
      }
      // An empty list is null, and a list of one is that one.
      String only = Iterables.getFirst(elements, null);
      return only == null ? null : only.getBytes(UTF_8);
    };
  }

  /** For an auto or json dimension. */
  static DictionaryEntries nested(boolean rollup) {
    byte[] number = new byte[NestedValue.NUMBER_BYTES];
    byte[] yes = NestedValue.encode(true, false);
    byte[] no = NestedValue.encode(false, false);
    return field -> {
      if (field.kind() == Field.Kind.LONG) {
        return Arrays.copyOf(number, NestedValue.encode(field.longValue(), number));
      }
      if (field.kind() == Field.Kind.DOUBLE) {
        return Double.isFinite(field.doubleValue())
            ? Arrays.copyOf(number, NestedValue.encode(field.doubleValue(), number))
            : null;
      }
      if (field.value() instanceof Boolean flag) {
        return flag ? yes : no;
      }
      Object value = plain(field.value());
      return value == null ? null : NestedValue.encode(value, rollup);
    };
  }

  /**
   * A value with only the types that JSON has. A number is a long, a double, or an integer's text.
   */
  static @Nullable Object plain(@Nullable Object value) {
    List<?> list = asList(value);
    if (list != null) {
      return list.stream().map(DictionaryEntries::plain).toList();
    }
    if (value instanceof Map<?, ?> map) {
      Map<Object, @Nullable Object> members = new LinkedHashMap<>();
      map.forEach((key, member) -> members.put(key, plain(member)));
      return members;
    }
    if (PlainNumbers.isNotFinite(value)) {
      return null;
    }
    if (value instanceof Float number) {
      return number.doubleValue();
    }
    if (value instanceof BigDecimal exact) {
      return ExactIntegers.of(exact);
    }
    if (value instanceof BigInteger whole) {
      return ExactIntegers.of(whole);
    }
    if (value instanceof TemporalValue moment) {
      return moment.longValue();
    }
    return value == null || value instanceof Number || value instanceof Boolean
        ? value
        : text(value);
  }

  static @Nullable List<?> asList(@Nullable Object value) {
    if (value instanceof Object[] array) {
      return Arrays.asList(array);
    }
    return value instanceof List<?> list ? list : null;
  }

  static @Nullable String text(@Nullable Object value) {
    if (value instanceof byte[] bytes) {
      return Base64.getEncoder().encodeToString(bytes);
    }
    // A scale can be so large that the plain form would not fit in memory.
    return value instanceof BigDecimal exact && Math.abs(exact.scale()) <= 1_000
        ? exact.toPlainString()
        : Objects.toString(value, null);
  }
}
