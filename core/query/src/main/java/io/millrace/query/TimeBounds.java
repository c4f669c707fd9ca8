package io.millrace.query;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.millrace.catalog.Served;
import io.millrace.columns.Interval;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The times, in milliseconds, that a query can need of each table. They may be too wide, but are
 * never too narrow: DuckDB still applies the query's own conditions.
 */
record TimeBounds(Map<String, RangeSet<Long>> byTable) {
  static final TimeBounds NONE = new TimeBounds(Map.of());

  private static final ImmutableRangeSet<Long> ALWAYS = ImmutableRangeSet.of(Range.<Long>all());
  private static final long DAY_MILLIS = 86_400_000;

  /** Reads what {@code json_serialize_plan} gives for an optimized query. */
  static TimeBounds of(JsonNode plan) {
    TimeBounds bounds = new TimeBounds(new HashMap<>());
    plan.path("plans").forEach(bounds::visit);
    return bounds;
  }

  List<Interval> of(SqlTable table) {
    return Interval.listOf(
        byTable.getOrDefault(table.name(), ALWAYS).subRangeSet(Interval.ETERNITY.range()));
  }

  /** The table's files that have rows within these bounds. */
  List<Served> cut(SqlTable table) {
    RangeSet<Long> wanted = byTable.getOrDefault(table.name(), ALWAYS);
    return table.files().stream()
        .map(
            each ->
                new Served(
                    each.file(),
                    each.intervals().stream()
                        .filter(time -> wanted.intersects(time.range()))
                        .toList()))
        .filter(each -> !each.intervals().isEmpty())
        .toList();
  }

  private void visit(JsonNode operator) {
    boolean isFilter = is(operator, "LOGICAL_FILTER");
    JsonNode input = isFilter ? operator.path("children").path(0) : operator;
    JsonNode scan = input;
    while (is(scan, "LOGICAL_PROJECTION")) {
      scan = scan.path("children").path(0);
    }
    if (isScan(scan)) {
      byTable
          .computeIfAbsent(scan.at("/parameters/0/value").asText(), name -> TreeRangeSet.create())
          .addAll(isFilter ? all(operator.path("expressions"), input) : ALWAYS);
    } else {
      operator.path("children").forEach(this::visit);
    }
  }

  private static RangeSet<Long> all(JsonNode conditions, JsonNode input) {
    RangeSet<Long> times = TreeRangeSet.create(ALWAYS);
    conditions.forEach(each -> times.removeAll(allowedBy(each, input).complement()));
    return times;
  }

  private static RangeSet<Long> allowedBy(JsonNode condition, JsonNode input) {
    JsonNode children = condition.path("children");
    String type = condition.path("type").asText();
    if (type.equals("CONJUNCTION_AND")) {
      return all(children, input);
    }
    RangeSet<Long> any = TreeRangeSet.create();
    if (type.equals("CONJUNCTION_OR")) {
      children.forEach(each -> any.addAll(allowedBy(each, input)));
      return any;
    }
    if (!isTime(children.path(0), input)
        && !isTime(condition.path("input"), input)
        && !isTime(condition.path("left"), input)) {
      return ALWAYS;
    }
    JsonNode right = condition.path("right");
    JsonNode none = MissingNode.getInstance();
    switch (type) {
      case "COMPARE_IN" ->
          children.valueStream().skip(1).forEach(each -> any.add(between(each, each, true)));
      case "COMPARE_BETWEEN" ->
          any.add(
              between(
                  condition.path("lower"),
                  condition.path("upper"),
                  condition.path("upper_inclusive").asBoolean(true)));
      case "COMPARE_EQUAL" -> any.add(between(right, right, true));
      case "COMPARE_GREATERTHAN", "COMPARE_GREATERTHANOREQUALTO" ->
          any.add(between(right, none, true));
      case "COMPARE_LESSTHANOREQUALTO" -> any.add(between(none, right, true));
      case "COMPARE_LESSTHAN" -> any.add(between(none, right, false));
      default -> any.addAll(ALWAYS);
    }
    return any;
  }

  /** A limit that is no constant is none. */
  private static Range<Long> between(JsonNode lower, JsonNode upper, boolean includesUpper) {
    long from = span(lower).map(Range::lowerEndpoint).orElse(Long.MIN_VALUE);
    long to =
        span(upper)
            .map(
                last ->
                    includesUpper || !isWholeMillis(upper)
                        ? last.upperEndpoint()
                        : last.lowerEndpoint())
            .orElse(Long.MAX_VALUE);
    return Range.closedOpen(from, Math.max(from, to));
  }

  /** The day or the millisecond that a constant lies in. */
  private static Optional<Range<Long>> span(JsonNode constant) {
    JsonNode number = constant.at("/value/value");
    if (!is(constant, "VALUE_CONSTANT") || !number.isIntegralNumber()) {
      return Optional.empty();
    }
    return switch (constant.at("/value/type/id").asText()) {
      case "DATE" ->
          Optional.of(
              Range.closedOpen(number.asLong() * DAY_MILLIS, (number.asLong() + 1) * DAY_MILLIS));
      case "TIMESTAMP", "TIMESTAMP WITH TIME ZONE" -> {
        long millis = Math.floorDiv(number.asLong(), 1_000);
        yield Optional.of(Range.closedOpen(millis, millis + 1));
      }
      default -> Optional.empty();
    };
  }

  private static boolean isWholeMillis(JsonNode constant) {
    return constant.at("/value/type/id").asText().equals("DATE")
        || constant.at("/value/value").asLong() % 1_000 == 0;
  }

  /** Whether an expression over an operator's output is the time, or its day. The zone is UTC. */
  private static boolean isTime(JsonNode expression, JsonNode operator) {
    if (is(expression, "OPERATOR_CAST")) {
      return expression.at("/return_type/id").asText().matches("DATE|TIMESTAMP WITH TIME ZONE")
          && is(expression.path("child"), "BOUND_REF")
          && expression.at("/child/return_type/id").asText().equals("TIMESTAMP")
          && isTime(expression.path("child"), operator);
    }
    if (!is(expression, "BOUND_REF")) {
      return false;
    }
    int index = expression.path("index").asInt();
    if (isScan(operator)) {
      return operator.path("projection_ids").isEmpty()
          && operator.path("column_indexes").path(index).path("index").asInt(-1) == 0;
    }
    JsonNode projected = operator.path("expressions").path(index);
    return is(projected, "BOUND_REF") && isTime(projected, operator.path("children").path(0));
  }

  private static boolean isScan(JsonNode operator) {
    return is(operator, "LOGICAL_GET") && operator.path("name").asText().equals(SegmentScan.NAME);
  }

  private static boolean is(JsonNode node, String type) {
    return node.path("type").asText().equals(type);
  }
}
