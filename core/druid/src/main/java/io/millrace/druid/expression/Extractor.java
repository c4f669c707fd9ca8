package io.millrace.druid.expression;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Throwables;
import java.util.function.Function;
import org.apache.druid.java.util.common.parsers.JSONFlattenerMaker;
import org.jspecify.annotations.Nullable;

/** A JSONPath or jq expression of a {@code flattenSpec}, run as Druid runs it. */
public final class Extractor {
  private final Function<JSONFlattenerMaker, Function<JsonNode, Object>> compiler;

  private Extractor(Function<JSONFlattenerMaker, Function<JsonNode, Object>> compiler) {
    this.compiler = compiler;
    try {
      var unused = bind();
    } catch (RuntimeException e) {
      throw new IllegalArgumentException(
          String.valueOf(Throwables.getRootCause(e).getMessage()).lines().findFirst().orElse(""),
          e);
    }
  }

  /** Throws {@link IllegalArgumentException} with the cause if the text is not a path. */
  public static Extractor path(String path) {
    return new Extractor(maker -> maker.makeJsonPathExtractor(path));
  }

  /** Throws {@link IllegalArgumentException} with the cause if the text is not a jq program. */
  public static Extractor jq(String program) {
    return new Extractor(maker -> maker.makeJsonQueryExtractor(program));
  }

  /** A function for one thread. It gives null where the expression has no result. */
  public Function<JsonNode, @Nullable Object> bind() {
    Function<JsonNode, Object> druid = compiler.apply(new JSONFlattenerMaker(false, false));
    return document -> {
      try {
        return druid.apply(document);
      } catch (IndexOutOfBoundsException noResult) {
        return null;
      }
    };
  }
}
