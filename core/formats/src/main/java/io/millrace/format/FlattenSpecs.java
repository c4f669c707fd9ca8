package io.millrace.format;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import io.millrace.druid.expression.Extractor;
import io.millrace.event.Flatten;
import io.millrace.spec.SpecNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@code flattenSpec}. */
public final class FlattenSpecs {
  private static final String NAME = "[\\p{L}_][\\p{L}\\p{N}_]*+";
  private static final Pattern PATH_STEP =
      Pattern.compile("\\G(?:\\.([\\p{L}\\p{N}_-]++)(?!\\()|\\.?\\['([^'\\\\,]+)'])");
  private static final Pattern JQ_STEP =
      Pattern.compile("\\G(?:\\.(" + NAME + ")|\\.\\[?\"([^\"\\\\]+)\"]?)");

  private FlattenSpecs() {}

  public static Flatten read(SpecNode format) {
    SpecNode spec = format.get("flattenSpec");
    Map<String, Flatten.Rule> rules = new LinkedHashMap<>();
    for (SpecNode field : spec.get("fields").elements()) {
      Flatten.Rule rule = rule(field);
      if (rules.put(rule.name(), rule) != null) {
        throw field.refusal("two fields are named \"" + rule.name() + "\"");
      }
    }
    return new Flatten(
        spec.get("useFieldDiscovery").flag(true),
        format.get("foldCase").flag(false),
        List.copyOf(rules.values()));
  }

  private static Flatten.Rule rule(SpecNode field) {
    if (!field.isObject()) {
      return new Flatten.Chain(field.text(), List.of(field.text()));
    }
    String name = field.require("name").text();
    field.accept("expr", "nodes");
    SpecNode type = field.require("type");
    return switch (Ascii.toLowerCase(type.text())) {
      case "root" -> new Flatten.Chain(name, List.of(field.get("expr").text(name)));
      case "tree" -> {
        List<String> nodes = field.require("nodes").texts();
        if (nodes.isEmpty()) {
          throw field.get("nodes").refusal("needs at least one name");
        }
        yield new Flatten.Chain(name, nodes);
      }
      case "path" -> path(name, field.require("expr"));
      case "jq" -> jq(name, field.require("expr"));
      default -> throw type.unsupported("field type", "root, path, jq or tree");
    };
  }

  private static Flatten.Rule path(String name, SpecNode expr) {
    String text = expr.text().strip();
    String steps = text.startsWith("$") ? text.substring(1) : "." + text;
    List<String> keys = new ArrayList<>();
    if (readSteps(PATH_STEP, steps, keys)) {
      return new Flatten.Chain(name, keys);
    }
    // A path reads only under its first name, unless it goes back to the root.
    boolean confined =
        !keys.isEmpty()
            && !steps.contains("$")
            && steps.matches("(?s)(\\.[\\w-]+|\\['[^']+'])[.\\[].*");
    return new Flatten.Computed(name, expr.parse(Extractor::path), confined ? keys.get(0) : null);
  }

  private static Flatten.Rule jq(String name, SpecNode expr) {
    List<String> keys = new ArrayList<>();
    return readSteps(JQ_STEP, expr.text().strip(), keys)
        ? new Flatten.Chain(name, keys)
        : new Flatten.Computed(name, expr.parse(Extractor::jq), null);
  }

  /** Collects the names that the text starts with, and returns whether it has nothing else. */
  private static boolean readSteps(Pattern step, String text, List<String> keys) {
    int end = 0;
    for (Matcher matcher = step.matcher(text); matcher.find(); end = matcher.end()) {
      keys.add(requireNonNullElse(matcher.group(1), matcher.group(2)));
    }
    return end > 0 && end == text.length();
  }
}
