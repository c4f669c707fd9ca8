package io.millrace.spec;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import com.google.common.primitives.Longs;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;

/**
 * A value in a spec that knows its path, so that every refusal can name it.
 *
 * <p>An object remembers which keys were asked for. What is left over at the end is unknown.
 */
final class SpecNode {
  private final JsonNode json;
  private final String path;
  private final List<String> warnings;
  private final Map<String, SpecNode> children = new LinkedHashMap<>();
  private final List<SpecNode> elements = new ArrayList<>();

  SpecNode(JsonNode json, String path, List<String> warnings) {
    this.json = json;
    this.path = path;
    this.warnings = warnings;
  }

  /** The value of a key. As in Druid, an explicit null is the same as none. */
  SpecNode get(String key) {
    if (isPresent() && !json.isObject()) {
      throw mismatch("an object");
    }
    return children.computeIfAbsent(
        key, unused -> new SpecNode(json.path(key), path + "." + key, warnings));
  }

  SpecNode require(String key) {
    SpecNode child = get(key);
    if (!child.isPresent()) {
      unknownKeys().filter(other -> isNearMiss(other, key)).forEach(other -> misspelt(other, key));
      throw child.refusal("is required");
    }
    return child;
  }

  boolean isPresent() {
    return !json.isMissingNode() && !json.isNull();
  }

  boolean isObject() {
    return json.isObject();
  }

  JsonNode json() {
    return json;
  }

  List<SpecNode> elements() {
    if (isPresent() && !json.isArray()) {
      throw mismatch("a list");
    }
    for (int i = elements.size(); i < json.size(); i++) {
      elements.add(new SpecNode(json.get(i), path + "[" + i + "]", warnings));
    }
    return elements;
  }

  List<String> keys() {
    return json.propertyStream().map(Map.Entry::getKey).toList();
  }

  String text() {
    if (!isPresent() || json.isContainerNode()) {
      throw mismatch("text");
    }
    return json.asText();
  }

  String text(String fallback) {
    return isPresent() ? text() : fallback;
  }

  List<String> texts() {
    return elements().stream().map(SpecNode::text).toList();
  }

  boolean flag(boolean fallback) {
    return switch (Ascii.toLowerCase(text(String.valueOf(fallback)))) {
      case "true" -> true;
      case "false" -> false;
      default -> throw mismatch("true or false");
    };
  }

  long number(long fallback, long min, long max) {
    if (!isPresent()) {
      return fallback;
    }
    Long value = json.canConvertToLong() ? Long.valueOf(json.asLong()) : Longs.tryParse(text());
    if (value == null || value < min || value > max) {
      throw mismatch("a whole number from " + min + " to " + max);
    }
    return value;
  }

  <E extends Enum<E>> E choice(E fallback) {
    E[] choices = fallback.getDeclaringClass().getEnumConstants();
    return Arrays.stream(choices)
        .filter(choice -> choice.name().equalsIgnoreCase(text(fallback.name())))
        .findFirst()
        .orElseThrow(() -> mismatch("one of " + Arrays.toString(choices)));
  }

  /** Runs a conversion whose failure is this node's fault. */
  <T> T convert(Supplier<T> conversion) {
    try {
      return conversion.get();
    } catch (IllegalArgumentException | DateTimeParseException | ArithmeticException e) {
      throw refusal(requireNonNullElse(e.getMessage(), "is not valid"));
    }
  }

  <T> T parse(Function<String, T> parser) {
    return convert(() -> parser.apply(text()));
  }

  <T> @Nullable T parseIfPresent(Function<String, T> parser) {
    return isPresent() ? parse(parser) : null;
  }

  /** Marks keys as known that change nothing worth a word. */
  void accept(String... keys) {
    Arrays.stream(keys).forEach(this::get);
  }

  /** Refuses a key that would change what is stored, unless it is off or empty. */
  void refuseIfSet(String key, String cause) {
    SpecNode child = get(key);
    boolean off =
        child.json.isContainerNode() ? child.json.isEmpty() : "false".equals(child.text("false"));
    if (!off) {
      throw child.refusal(cause);
    }
  }

  void warn(String message) {
    warnings.add(path + ": " + message);
  }

  SpecException refusal(String cause) {
    return new SpecException(path, cause);
  }

  /** Refuses each near miss of a key that was asked for, and warns of other unknown keys. */
  void checkUnknownKeys() {
    if (!children.isEmpty()) {
      for (String key : unknownKeys().toList()) {
        children.keySet().stream()
            .filter(known -> !json.has(known) && isNearMiss(key, known))
            .forEach(known -> misspelt(key, known));
        warnings.add(path + "." + key + ": unknown key, ignored");
      }
    }
    children.values().forEach(SpecNode::checkUnknownKeys);
    elements.forEach(SpecNode::checkUnknownKeys);
  }

  private Stream<String> unknownKeys() {
    return keys().stream().filter(key -> !children.containsKey(key));
  }

  private void misspelt(String key, String known) {
    throw new SpecException(path + "." + key, "unknown key; did you mean \"" + known + "\"?");
  }

  private static boolean isNearMiss(String key, String known) {
    int edits = known.length() <= 5 ? 1 : 2;
    return new LevenshteinDistance(edits).apply(Ascii.toLowerCase(key), Ascii.toLowerCase(known))
        >= 0;
  }

  private SpecException mismatch(String expected) {
    String found =
        json.isContainerNode()
            ? (json.isArray() ? "a list" : "an object")
            : (isPresent() ? Ascii.truncate(json.toString(), 60, "...") : "nothing");
    return refusal("expected " + expected + ", found " + found);
  }
}
