package io.millrace.druid.expression;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.exc.InvalidTypeIdException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Throwables;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ListMultimap;
import io.millrace.columns.Schema;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import org.apache.druid.data.input.Rows;
import org.apache.druid.query.filter.DimFilter;
import org.apache.druid.query.filter.ValueMatcher;
import org.apache.druid.segment.RowAdapter;
import org.apache.druid.segment.RowBasedColumnSelectorFactory;
import org.apache.druid.segment.column.RowSignature;
import org.jspecify.annotations.Nullable;

/** One of Druid's filters. */
public final class Filter {
  private final DimFilter filter;
  private final DimFilter checked;
  private final Set<String> inputs;

  /** The patterns that run on each field. */
  private final ListMultimap<String, Pattern> patterns = ArrayListMultimap.create();

  private Filter(JsonNode json) throws JsonProcessingException {
    filter = DruidLibrary.mapper().treeToValue(json, DimFilter.class);
    checked = DruidLibrary.mapper().treeToValue(withNumberRule(json), DimFilter.class);
    findPatterns(json, "");
    // Building the filter parses its expressions and patterns, so that a bad one is refused now.
    this.inputs =
        checked.toFilter().getRequiredColumns().stream()
            .map(NumericFilters::field)
            .collect(ImmutableSet.toImmutableSet());
  }

  /** Throws {@link IllegalArgumentException} with the cause if the JSON is not a filter. */
  public static Filter parse(JsonNode json) {
    try {
      return new Filter(json);
    } catch (InvalidTypeIdException e) {
      throw new IllegalArgumentException(
          e.getTypeId() == null
              ? "a filter needs a type"
              : "unknown type \"" + e.getTypeId() + "\"",
          e);
    } catch (JsonProcessingException | RuntimeException e) {
      Throwable cause = Throwables.getRootCause(e);
      throw new IllegalArgumentException(
          cause instanceof JsonProcessingException invalid
              ? invalid.getOriginalMessage()
              : requireNonNullElse(cause.getMessage(), "a required key is missing"),
          e);
    }
  }

  /** The fields that it reads. */
  public Set<String> inputs() {
    return inputs;
  }

  /** Tells whether the scope's current event passes. */
  public Supplier<Boolean> bind(Scope scope) {
    // Druid asks for some columns only at the first match, when the event is already decoded.
    inputs.forEach(scope::field);
    ValueMatcher matcher =
        checked
            .toFilter()
            .makeMatcher(
                RowBasedColumnSelectorFactory.create(
                    new ScopeAdapter(scope), () -> scope, RowSignature.empty(), false));
    List<Runnable> trials =
        patterns.entries().stream()
            .map(each -> trial(each.getValue(), scope.field(each.getKey())))
            .toList();
    Supplier<Boolean> matches =
        () -> {
          trials.forEach(Runnable::run);
          return matcher.matches(false);
        };
    return inputs.size() == 1 ? scope.oncePerValue(inputs.iterator().next(), matches) : matches;
  }

  public org.apache.druid.query.filter.Filter onSegments() {
    return filter.toFilter();
  }

  private static JsonNode withNumberRule(JsonNode json) {
    JsonNode copy = json.deepCopy();
    for (JsonNode each : copy.findParents("expression")) {
      if (each instanceof ObjectNode test && test.path("type").asText().equals("expression")) {
        test.put("expression", CheckedSource.of(test.get("expression").asText()));
      }
    }
    NumericFilters.redirect(copy);
    return copy;
  }

  private void findPatterns(JsonNode json, String enclosingField) {
    String field = json.path("dimension").asText(enclosingField);
    JsonNode pattern = json.has("pattern") ? json.get("pattern") : json.path("expr");
    if (Set.of("regex", "partial").contains(json.path("type").asText()) && pattern.isTextual()) {
      patterns.put(field, Pattern.compile(pattern.asText()));
    }
    json.forEach(child -> findPatterns(child, field));
  }

  private static Runnable trial(Pattern pattern, Supplier<@Nullable Object> field) {
    return () ->
        Rows.objectToStrings(field.get()).forEach(text -> TimedRegex.tryOut(pattern, text));
  }

  private record ScopeAdapter(Scope scope) implements RowAdapter<Scope> {
    @Override
    public ToLongFunction<Scope> timestampFunction() {
      Supplier<@Nullable Object> time = scope.field(Schema.TIME_NAME);
      return event -> (Long) requireNonNull(time.get());
    }

    @Override
    public Function<Scope, @Nullable Object> columnFunction(String name) {
      Supplier<@Nullable Object> field = NumericFilters.column(name, scope);
      return event -> field.get();
    }
  }
}
