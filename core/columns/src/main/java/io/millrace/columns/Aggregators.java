package io.millrace.columns;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.databind.DatabindContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.jsontype.impl.TypeIdResolverBase;
import io.millrace.plugin.Plugins;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The aggregators of this process. Blocks and segments name theirs, and are read far from any spec,
 * so the plugins of every folder that the process has opened count.
 */
public final class Aggregators {
  private Aggregators() {}

  public static Stream<Aggregator> all() {
    return Plugins.opened().stream().flatMap(plugins -> plugins.all(Aggregator.class).stream());
  }

  /** Each type that a spec may have, in order, and its aggregator. */
  public static Map<String, Aggregator> byType() {
    Map<String, Aggregator> byType = new TreeMap<>();
    all()
        .forEach(
            each -> {
              byType.putIfAbsent(each.type(), each);
              each.aliases().forEach(alias -> byType.putIfAbsent(alias, each));
            });
    return byType;
  }

  /** The one that reads a segment's complex columns of this type. */
  public static Optional<Aggregator> ofColumn(String columnType) {
    return all().filter(each -> each.columnTypes().containsKey(columnType)).findFirst();
  }

  /** The error for stored data that no aggregator reads. */
  public static IllegalArgumentException unknown(String holder, String type) {
    return new IllegalArgumentException(
        "%s has the unknown aggregator \"%s\"; put its plugin in the plugins folder of every service"
            .formatted(holder, type));
  }

  static final class StoredNames extends TypeIdResolverBase {
    @Override
    public JsonTypeInfo.Id getMechanism() {
      return JsonTypeInfo.Id.CUSTOM;
    }

    @Override
    public String idFromValue(Object value) {
      return idFromValueAndType(value, value.getClass());
    }

    @Override
    public String idFromValueAndType(Object value, Class<?> type) {
      return all()
          .filter(each -> each.settings().equals(Optional.of(type)))
          .findFirst()
          .map(StoredNames::of)
          .orElseThrow(() -> unknown("a block", type.getName()));
    }

    @Override
    public JavaType typeFromId(DatabindContext context, String name) {
      return context.constructType(
          all()
              .filter(each -> of(each).equals(name))
              .findFirst()
              .flatMap(Aggregator::settings)
              .orElseThrow(() -> unknown("a block", name)));
    }

    private static String of(Aggregator aggregator) {
      return aggregator
          .settings()
          .map(type -> type.getAnnotation(JsonTypeName.class))
          .map(JsonTypeName::value)
          .orElse(aggregator.type());
    }
  }
}
