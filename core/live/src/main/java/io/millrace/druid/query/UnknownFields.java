package io.millrace.druid.query;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.deser.DeserializationProblemHandler;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.node.BooleanNode;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * Refuses a field that a newer Broker has set and our library does not know, since it may change
 * the answer. Druid itself would ignore it.
 */
final class UnknownFields extends DeserializationProblemHandler {

  private final ObjectMapper mapper;
  private final Map<Class<?>, Set<String>> written = new ConcurrentHashMap<>();

  UnknownFields(ObjectMapper mapper) {
    this.mapper = mapper;
  }

  @Override
  public boolean handleUnknownProperty(
      DeserializationContext context,
      JsonParser parser,
      JsonDeserializer<?> deserializer,
      Object owner,
      String name)
      throws IOException {
    Class<?> type = owner instanceof Class<?> named ? named : owner.getClass();
    if (isSet(context.readTree(parser))
        && !name.equals("type")
        && !written.computeIfAbsent(type, this::fieldsWritten).contains(name)) {
      throw QueryFailure.unsupported(
          "the field \"%s\" of a %s".formatted(name, type.getSimpleName()));
    }
    return true;
  }

  private static boolean isSet(JsonNode value) {
    return value.isContainerNode()
        ? !value.isEmpty()
        : !value.isNull() && !value.equals(BooleanNode.FALSE);
  }

  /** Druid writes some fields that it works out from others, and never reads. */
  private Set<String> fieldsWritten(Class<?> type) {
    return mapper
        .getSerializationConfig()
        .introspect(mapper.constructType(type))
        .findProperties()
        .stream()
        .map(BeanPropertyDefinition::getName)
        .collect(Collectors.toSet());
  }
}
