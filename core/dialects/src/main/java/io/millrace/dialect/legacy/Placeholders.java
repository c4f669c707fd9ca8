package io.millrace.dialect.legacy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableSet;
import io.millrace.spec.SpecContext;
import io.millrace.spec.SpecException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds what a template left to be filled in, such as <code>{{brokers}}</code>. */
final class Placeholders {
  private static final Pattern PLACEHOLDER =
      Pattern.compile("\\{\\{[^{}]+}}|\\$\\{[\\w.:-]+}|%%\\w+%%|^#[A-Z_]+$|^:[A-Z_]+:");

  /** Under these keys any text may be meant. */
  private static final ImmutableSet<String> FREE_TEXT =
      ImmutableSet.of("data", "sqls", "inputFormat", "filter", "password", "table");

  private Placeholders() {}

  static void refuseIn(JsonNode json, SpecContext context) {
    Matcher found = PLACEHOLDER.matcher(json.asText());
    if (json.isTextual() && found.find()) {
      throw new SpecException(
          context.pathOf(json, "$"),
          "the placeholder " + found.group() + " has not been filled in");
    }
    json.properties().stream()
        .filter(member -> !FREE_TEXT.contains(member.getKey()))
        .forEach(member -> refuseIn(member.getValue(), context));
    if (json.isArray()) {
      json.forEach(element -> refuseIn(element, context));
    }
  }
}
