package io.millrace.dialect.addax;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.millrace.pipeline.Cast;
import io.millrace.spec.SpecNode;
import java.nio.charset.Charset;
import java.util.List;
import java.util.function.Function;

/** Reads the values that Addax's readers and writers have in common. */
public final class AddaxValues {
  private AddaxValues() {}

  /** Addax takes a value, or a list of which it uses only the first. */
  public static SpecNode only(SpecNode node) {
    List<SpecNode> all = oneOrMore(node);
    if (all.isEmpty()) {
      throw node.refusal("is empty");
    }
    all.stream()
        .skip(1)
        .forEach(other -> other.warn("is not used; as in Addax, only the first is"));
    return all.get(0);
  }

  public static List<SpecNode> oneOrMore(SpecNode node) {
    return node.json().isArray() || !node.isPresent() ? node.elements() : List.of(node);
  }

  /** A list of columns. None stands for all. */
  public static List<String> names(SpecNode columns) {
    List<String> names = oneOrMore(columns).stream().map(SpecNode::text).toList();
    return names.equals(List.of("*")) ? List.of() : names;
  }

  public static Cast cast(SpecNode column, String formatKey) {
    SpecNode type = column.get("type");
    return column.convert(
        () ->
            Cast.of(
                type.text("").equalsIgnoreCase("bool")
                    ? Cast.Type.BOOLEAN
                    : type.choice(Cast.Type.STRING),
                column.get(formatKey).parseIfPresent(Function.identity())));
  }

  public static Charset charset(SpecNode parameter) {
    return requireNonNullElse(
        parameter.optional("encoding").parseIfPresent(Charset::forName), UTF_8);
  }

  public static String separator(SpecNode parameter, String usual) {
    SpecNode written = parameter.optional("fieldDelimiter");
    return separator(written.text(usual), written);
  }

  public static String separator(String text, SpecNode written) {
    String separator = text.replace("\\t", "\t");
    if (separator.length() != 1 || "\r\n\"".contains(separator)) {
      throw written.refusal("must be one character, and no quote or line break");
    }
    return separator;
  }
}
