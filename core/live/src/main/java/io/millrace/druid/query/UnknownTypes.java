package io.millrace.druid.query;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.DatabindContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import com.fasterxml.jackson.databind.jsontype.PolymorphicTypeValidator;
import com.fasterxml.jackson.databind.jsontype.TypeIdResolver;
import com.fasterxml.jackson.databind.jsontype.TypeResolverBuilder;
import com.fasterxml.jackson.databind.jsontype.impl.StdTypeResolverBuilder;
import com.fasterxml.jackson.databind.jsontype.impl.TypeIdResolverBase;
import java.io.IOException;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a type that our library does not know. Druid would take some for their default kind: an
 * extension's dimension for a plain one, or its datasource for a table.
 */
final class UnknownTypes extends JacksonAnnotationIntrospector {
  private static final long serialVersionUID = 1;

  @Override
  protected TypeResolverBuilder<?> _constructStdTypeResolverBuilder(
      MapperConfig<?> config, JsonTypeInfo.Value settings, JavaType base) {
    return new StdTypeResolverBuilder(settings) {
      @Override
      protected TypeIdResolver idResolver(
          MapperConfig<?> config,
          JavaType base,
          PolymorphicTypeValidator validator,
          Collection<NamedType> known,
          boolean writes,
          boolean reads) {
        return new Strict(
            super.idResolver(config, base, validator, known, writes, reads),
            base,
            getDefaultImpl());
      }
    };
  }

  private static final class Strict extends TypeIdResolverBase {
    private static final long serialVersionUID = 1;

    private final TypeIdResolver known;
    private final String kind;

    /** A Broker writes the default kind under the name of its class. */
    private final @Nullable String usual;

    Strict(TypeIdResolver known, JavaType base, @Nullable Class<?> usual) {
      this.known = known;
      this.kind = base.getRawClass().getSimpleName();
      this.usual = usual == null ? null : usual.getSimpleName();
    }

    @Override
    public @Nullable JavaType typeFromId(DatabindContext context, String id) throws IOException {
      JavaType type = known.typeFromId(context, id);
      if (type == null && !id.equals(usual)) {
        throw QueryFailure.unsupported("the %s of type \"%s\"".formatted(kind, id));
      }
      return type;
    }

    @Override
    public String idFromValue(Object value) {
      return known.idFromValue(value);
    }

    @Override
    public String idFromValueAndType(Object value, Class<?> type) {
      return known.idFromValueAndType(value, type);
    }

    @Override
    public JsonTypeInfo.Id getMechanism() {
      return known.getMechanism();
    }
  }
}
