package io.millrace.columns;

import com.google.common.math.IntMath;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** The keys of one aggregator in a spec. A bad value refuses the spec, with the path of its key. */
public interface AggregatorSpec {
  String type();

  /** The name of the metric. */
  String name();

  boolean has(String key);

  /** The value of a key that is required. */
  String text(String key);

  default String text(String key, String fallback) {
    return has(key) ? text(key) : fallback;
  }

  List<String> texts(String key);

  boolean flag(String key, boolean fallback);

  int number(String key, int fallback, int min, int max);

  /** One of some words, in any letter case. The first is the default. */
  String oneOf(String key, String... words);

  /** Reads a required key by a function, whose {@link IllegalArgumentException} refuses it. */
  <T> T parse(String key, Function<String, T> parser);

  /** The fields that the expression under a required key reads. */
  Set<String> inputsOf(String key);

  /** Marks keys as known that change nothing that is stored. */
  void accept(String... keys);

  default int powerOfTwo(String key, int fallback, int min, int max) {
    int value = number(key, fallback, min, max);
    return IntMath.isPowerOfTwo(value)
        ? value
        : parse(
            key,
            text -> {
              throw new IllegalArgumentException("must be a power of 2");
            });
  }
}
