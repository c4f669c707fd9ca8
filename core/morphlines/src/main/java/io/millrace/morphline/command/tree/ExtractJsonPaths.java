package io.millrace.morphline.command.tree;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.millrace.morphline.host.Site;
import org.jspecify.annotations.Nullable;

/** Paths in a JSON tree. */
public final class ExtractJsonPaths extends ExtractPaths<JsonNode> {
  public ExtractJsonPaths(Site site) {
    super(site, JsonNode.class);
  }

  @Override
  boolean isRoot(@Nullable Object body) {
    return body instanceof JsonNode;
  }

  @Override
  @Nullable JsonNode member(JsonNode node, String name) {
    return node instanceof ObjectNode object ? object.get(name) : null;
  }

  @Override
  @Nullable Iterable<JsonNode> elements(JsonNode node) {
    return node instanceof ArrayNode ? node : null;
  }

  @Override
  @Nullable Iterable<JsonNode> children(JsonNode node) {
    return node instanceof ArrayNode || node instanceof ObjectNode ? node : null;
  }

  @Override
  @Nullable Object scalar(JsonNode node) {
    if (node instanceof TextNode text) {
      return text.textValue();
    }
    return switch (node.getNodeType()) {
      case NUMBER -> node.numberValue();
      case BOOLEAN -> node.booleanValue();
      case NULL -> null;
      default -> node.toString();
    };
  }
}
