package io.millrace.spec;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Hides the secrets in a spec, whether or not Millrace uses them. */
public final class Redaction {
  public static final String HIDDEN = "(hidden)";

  private static final Pattern SECRET_KEY =
      Pattern.compile(
          "(?i).*(passw|secret|token|credential|jaas|user\\.info|authorization|access.?key|[._]key$|headers$).*");
  private static final Pattern USER_INFO = Pattern.compile("(?<=://)[^/?\\s]*@");
  private static final Pattern PARAMETER =
      Pattern.compile(
          "(?i)(?<=[?&;])([\\w.-]*(?:pass|pwd|secret|token|sig|credential|key)[\\w.-]*=)[^&;\\s]*");

  private Redaction() {}

  public static JsonNode of(JsonNode json) {
    JsonNode shown = copy(json.deepCopy(), false);
    hideMorphlines(shown, "");
    return shown;
  }

  /** Text in which addresses have lost their passwords and signatures. */
  public static String of(String text) {
    return PARAMETER
        .matcher(USER_INFO.matcher(text).replaceAll(HIDDEN + "@"))
        .replaceAll("$1" + HIDDEN);
  }

  static boolean hides(String key) {
    return SECRET_KEY.matcher(key).matches();
  }

  /** No rule finds every secret in a config, so its text and its variables are all hidden. */
  private static void hideMorphlines(JsonNode json, String key) {
    if (json instanceof ObjectNode morphline
        && (key.equals("morphline") || json.path("type").asText().equals("morphline"))) {
      if (morphline.hasNonNull("file")) {
        morphline.remove("config");
      }
      for (String secret : List.of("config", "variables")) {
        if (morphline.has(secret)) {
          morphline.set(secret, blanked(morphline.get(secret)));
        }
      }
    } else {
      json.forEachEntry((name, member) -> hideMorphlines(member, name));
      if (json.isArray()) {
        json.forEach(element -> hideMorphlines(element, ""));
      }
    }
  }

  /** A variable may have any name, even one that is no secret elsewhere in a spec. */
  private static JsonNode blanked(JsonNode secret) {
    if (secret instanceof ObjectNode variables) {
      variables.properties().forEach(each -> each.setValue(copy(each.getValue(), true)));
      return variables;
    }
    return copy(secret, true);
  }

  private static JsonNode copy(JsonNode json, boolean secret) {
    JsonNodeFactory nodes = JsonNodeFactory.instance;
    if (json.isObject() && !json.path("type").asText().equals("environment")) {
      ObjectNode copy = nodes.objectNode();
      for (Map.Entry<String, JsonNode> member : json.properties()) {
        String key = member.getKey();
        boolean untouched =
            key.equals("type")
                || key.equals("dataSchema")
                || (key.equals("data") && !member.getValue().has("password"));
        copy.set(
            key, untouched ? member.getValue() : copy(member.getValue(), secret || hides(key)));
      }
      return copy;
    }
    if (json.isArray()) {
      return nodes
          .arrayNode()
          .addAll(json.valueStream().map(element -> copy(element, secret)).toList());
    }
    if (secret && (json.isTextual() || json.isNumber())) {
      return nodes.textNode(HIDDEN);
    }
    return json.isTextual() ? nodes.textNode(of(json.asText())) : json;
  }
}
