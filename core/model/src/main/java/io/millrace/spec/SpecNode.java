package io.millrace.spec;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.google.common.base.Equivalence;
import com.google.common.collect.Sets;
import com.google.common.primitives.Longs;
import io.millrace.druid.expression.Expression;
import io.millrace.druid.expression.Filter;
import io.millrace.druid.expression.SizeLimits;
import io.millrace.pipeline.Spelling;
import io.millrace.plugin.Extension;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A value in a spec that knows its path, so that every refusal can name it.
 *
 * <p>An object remembers which keys were asked for. What is left over at the end is unknown.
 */
public final class SpecNode {

  private final JsonNode json;
  private final String path;
  private final SpecContext context;
  private final Map<String, SpecNode> children = new LinkedHashMap<>();
  private final List<SpecNode> elements = new ArrayList<>();

  /** The keys that do not decide what is stored, so that a near miss of one is only a warning. */
  private final Set<String> settings = new HashSet<>();

  public SpecNode(JsonNode json, String path, SpecContext context) {
    this.json = json;
    this.path = context.pathOf(json, path);
    this.context = context;
  }

  /** The value of a key. As in Druid, an explicit null is the same as none. */
  public SpecNode get(String key) {
    if (isPresent() && !json.isObject()) {
      throw mismatch("an object");
    }
    JsonNode value = json.path(key);
    // Converting an old spec can put another node, even an equal one, under a key.
    return children.compute(
        key,
        (same, known) ->
            known != null && Equivalence.identity().equivalent(known.json, value)
                ? known
                : new SpecNode(value, path + "." + key, context));
  }

  /** The value of a key that does not decide what is stored. */
  public SpecNode setting(String key) {
    settings.add(key);
    return get(key);
  }

  /** The value of a key. If there is none, a near miss of it is refused at once. */
  public SpecNode optional(String key) {
    SpecNode child = get(key);
    if (!child.isPresent()) {
      unknownKeys()
          .filter(other -> Spelling.isNearMiss(other, key) && !isEmpty(json.get(other)))
          .toList()
          .forEach(other -> misspelt(other, key));
    }
    return child;
  }

  /** Removes a key from the spec, and returns what it held. */
  public SpecNode take(String key) {
    SpecNode child = optional(key);
    if (isObject()) {
      object().remove(key);
    }
    return child;
  }

  /** Moves a key's value, if it has one, to another place. */
  public void move(String key, ObjectNode target, String newKey) {
    SpecNode child = take(key);
    if (child.isPresent()) {
      target.set(newKey, child.json);
    }
  }

  public ObjectNode object() {
    if (json instanceof ObjectNode object) {
      return object;
    }
    throw mismatch("an object");
  }

  /** The object under a key, which is made if there is none. */
  public ObjectNode objectAt(String key) {
    return optional(key).isPresent() ? get(key).object() : object().putObject(key);
  }

  /** An object that stands for this one in messages. */
  public ObjectNode newObject() {
    ObjectNode object = object().objectNode();
    context.remember(object, path);
    return object;
  }

  public SpecContext context() {
    return context;
  }

  public SpecNode require(String key) {
    SpecNode child = optional(key);
    if (!child.isPresent()) {
      throw child.refusal("is required");
    }
    return child;
  }

  public boolean isPresent() {
    return !json.isMissingNode() && !json.isNull();
  }

  public boolean isObject() {
    return json.isObject();
  }

  public JsonNode json() {
    return json;
  }

  public List<SpecNode> elements() {
    if (isPresent() && !json.isArray()) {
      throw mismatch("a list");
    }
    for (int i = elements.size(); i < json.size(); i++) {
      elements.add(new SpecNode(json.get(i), path + "[" + i + "]", context));
    }
    return elements;
  }

  public List<String> keys() {
    return json.propertyStream().map(Map.Entry::getKey).toList();
  }

  public String text() {
    if (!isPresent() || json.isContainerNode()) {
      throw mismatch("text");
    }
    return json.asText();
  }

  public String text(String fallback) {
    return isPresent() ? text() : fallback;
  }

  public List<String> texts() {
    return elements().stream().map(SpecNode::text).toList();
  }

  public boolean flag(boolean fallback) {
    return switch (Ascii.toLowerCase(text(String.valueOf(fallback)))) {
      case "true" -> true;
      case "false" -> false;
      default -> throw mismatch("true or false");
    };
  }

  public long number(long fallback, long min, long max) {
    if (!isPresent()) {
      return fallback;
    }
    Long value = json.canConvertToLong() ? Long.valueOf(json.asLong()) : Longs.tryParse(text());
    if (value == null || value < min || value > max) {
      throw mismatch("a whole number from " + min + " to " + max);
    }
    return value;
  }

  public <E extends Enum<E>> E choice(E fallback) {
    E[] choices = fallback.getDeclaringClass().getEnumConstants();
    return Arrays.stream(choices)
        .filter(choice -> choice.name().equalsIgnoreCase(text(fallback.name())))
        .findFirst()
        .orElseThrow(() -> mismatch("one of " + Arrays.toString(choices)));
  }

  /** One of some words, in any letter case. The first is the default. */
  public String oneOf(String... words) {
    return Arrays.stream(words)
        .filter(text(words[0])::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(() -> mismatch("one of " + Arrays.toString(words)));
  }

  public Expression expression() {
    return parse(text -> Expression.parse(context.stored ? text : SizeLimits.checked(text)));
  }

  public Filter filter() {
    return convert(() -> Filter.parse(context.stored ? json : SizeLimits.checked(json)));
  }

  /** Runs a conversion whose failure is this node's fault. */
  public <T> T convert(Supplier<T> conversion) {
    try {
      return conversion.get();
    } catch (IllegalArgumentException | DateTimeParseException | ArithmeticException e) {
      throw refusal(
          requireNonNullElse(e.getMessage(), "is not valid").lines().findFirst().orElse(""));
    } catch (StackOverflowError e) {
      throw refusal(SizeLimits.TOO_DEEP);
    }
  }

  public <T> T parse(Function<String, T> parser) {
    return convert(() -> parser.apply(text()));
  }

  public <T> @Nullable T parseIfPresent(Function<String, @Nullable T> parser) {
    return isPresent() ? parse(parser) : null;
  }

  /** Marks keys as known that change nothing worth a word. */
  public void accept(String... keys) {
    Arrays.stream(keys).forEach(this::setting);
  }

  /** Marks every key as known. */
  public void skip() {
    keys().forEach(this::get);
  }

  public void needs(RequiredAccess.Kind kind, String what) {
    context.needs.add(new RequiredAccess(kind, what, path, !context.sourceRead));
  }

  /** The extension that this value names, such as {@code what} = "the input source". */
  public <T extends Extension> T extension(Class<T> kind, String what) {
    return context
        .plugins
        .find(kind, text())
        .orElseThrow(() -> unsupported(what, context.plugins.choices(kind)));
  }

  public SpecException unsupported(String what, String choices) {
    return refusal("%s \"%s\" is not supported; use %s".formatted(what, text(), choices));
  }

  /** Refuses a key that would change what is stored, unless it is off or empty. */
  public void refuseIfSet(String key, String cause) {
    SpecNode child = get(key);
    if (child.isPresent() && !isOff(child.json)) {
      throw child.refusal(cause);
    }
  }

  public void warn(String message) {
    context.warnings.add(path + ": " + message);
  }

  public SpecException refusal(String cause) {
    return new SpecException(path, cause);
  }

  /** Checks the keys of this value, and of all that was read inside it. */
  public void checkUnknownKeys() {
    checkOwnKeys();
    children.values().forEach(SpecNode::checkUnknownKeys);
    elements.forEach(SpecNode::checkUnknownKeys);
  }

  /** Refuses a misspelt or misplaced key that decides what is stored, and warns of others. */
  public void checkOwnKeys() {
    if (children.isEmpty()) {
      return;
    }
    for (String key : unknownKeys().filter(each -> !json.get(each).isNull()).toList()) {
      Optional<String> place = ExtensionKeys.rightPlace(key, path);
      if (place.isPresent() && !context.stored && !isOff(json.get(key))) {
        throw new SpecException(pathOf(key), "has no effect here; it belongs in " + place.get());
      }
      Optional<String> meant =
          Spelling.nearest(
              key,
              Sets.filter(
                  children.keySet(), known -> !json.hasNonNull(known) || isEmpty(json.get(known))));
      if (meant.isPresent() && !settings.contains(meant.get()) && !isEmpty(json.get(key))) {
        misspelt(key, meant.get());
      }
      context.warnings.add(
          pathOf(key)
              + ": unknown key, ignored"
              + meant.map(known -> "; did you mean \"" + known + "\"?").orElse(""));
    }
  }

  private static boolean isOff(JsonNode value) {
    return isEmpty(value) || value.asText().equals("false");
  }

  private static boolean isEmpty(JsonNode value) {
    return value.isNull() || (value.isContainerNode() && value.isEmpty());
  }

  private String pathOf(String key) {
    return context.pathOf(json.get(key), path + "." + key);
  }

  private Stream<String> unknownKeys() {
    return keys().stream().filter(key -> !children.containsKey(key));
  }

  private void misspelt(String key, String known) {
    throw new SpecException(pathOf(key), "unknown key; did you mean \"" + known + "\"?");
  }

  private SpecException mismatch(String expected) {
    String found =
        json.isContainerNode()
            ? (json.isArray() ? "a list" : "an object")
            : (isPresent() ? Ascii.truncate(json.toString(), 60, "...") : "nothing");
    return refusal("expected " + expected + ", found " + found);
  }
}
