package io.millrace.druid.query;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.InjectableValues;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import com.google.common.collect.ImmutableSet;
import io.millrace.druid.expression.DruidLibrary;
import io.millrace.druid.extension.DruidExtensions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.druid.js.JavaScriptConfig;
import org.apache.druid.math.expr.ExprMacroTable;
import org.apache.druid.query.BaseQuery;
import org.apache.druid.query.Query;
import org.apache.druid.query.QueryContexts;
import org.apache.druid.query.QueryDataSource;
import org.apache.druid.query.QueryException;
import org.apache.druid.query.dimension.LookupDimensionSpec;
import org.apache.druid.query.expression.LookupExprMacro;
import org.apache.druid.query.lookup.LookupExtractorFactoryContainerProvider;
import org.apache.druid.query.lookup.RegisteredLookupExtractionFn;
import org.apache.druid.segment.join.JoinableFactoryWrapper;
import org.jspecify.annotations.Nullable;

/** Makes Druid's objects of a query's bytes. */
final class QueryReader {
  /** With these, a query could take more memory than {@link Processing} allows. */
  private static final ImmutableSet<String> NOT_FOR_QUERIES =
      ImmutableSet.of(
          "maxMergingDictionarySize",
          "maxSelectorDictionarySize",
          "maxSpillFileCount",
          "numParallelCombineThreads");

  private final ObjectMapper mapper = DruidExtensions.mapper().copy();

  /**
   * A query.
   *
   * @param id the Broker's, by which it cancels
   */
  record Read(String id, Query<?> query) {}

  QueryReader(Lookups lookups) {
    List<ExprMacroTable.ExprMacro> macros = new ArrayList<>(DruidLibrary.druidsOwnMacros());
    macros.addAll(DruidExtensions.macros());
    macros.add(new LookupExprMacro(lookups));
    mapper.registerSubtypes(
        new NamedType(LookupDimensionSpec.class, "lookup"),
        new NamedType(RegisteredLookupExtractionFn.class, "registeredLookup"));
    mapper.setAnnotationIntrospector(new UnknownTypes()).addHandler(new UnknownFields(mapper));
    mapper.setInjectableValues(
        new InjectableValues.Std() {
          @Override
          public Object findInjectableValue(
              DeserializationContext context,
              Object id,
              BeanProperty property,
              Object bean,
              Boolean optional,
              Boolean useInput)
              throws JsonMappingException {
            if (JavaScriptConfig.class.getName().equals(id)) {
              throw QueryFailure.unsupported("JavaScript");
            }
            return super.findInjectableValue(context, id, property, bean, optional, useInput);
          }
        }.addValue(ObjectMapper.class, mapper)
            .addValue(ExprMacroTable.class, new ExprMacroTable(macros))
            .addValue(LookupExtractorFactoryContainerProvider.class, lookups)
            .addValue(
                JoinableFactoryWrapper.class, new JoinableFactoryWrapper(new Joins(lookups))));
  }

  Read read(byte[] bytes, Encoding encoding) throws IOException {
    try (JsonParser parser = encoding.factory().createParser(bytes)) {
      parser.setCodec(mapper);
      Query<?> query = mapper.readValue(parser, Query.class);
      if (query == null) {
        throw new QueryFailure(
            400, QueryException.JSON_PARSE_ERROR_CODE, "there is no query", null);
      }
      String ownId = UUID.randomUUID().toString();
      Map<String, @Nullable Object> context = new HashMap<>();
      NOT_FOR_QUERIES.forEach(key -> context.put(key, null));
      // Druid makes the name of a folder of a query's id.
      context.put(BaseQuery.QUERY_ID, ownId);
      context.put(QueryContexts.QUERY_RESOURCE_ID, ownId);
      context.put("setProcessingThreadNames", false);
      return new Read(requireNonNullElse(query.getId(), ownId), overridden(query, context));
    }
  }

  private static Query<?> overridden(Query<?> query, Map<String, @Nullable Object> context) {
    Query<?> outer = query.withOverriddenContext(context);
    return query.getDataSource() instanceof QueryDataSource inner
        ? outer.withDataSource(new QueryDataSource(overridden(inner.getQuery(), context)))
        : outer;
  }
}
