package io.millrace.druid.expression;

import com.fasterxml.jackson.databind.InjectableValues;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Suppliers;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.apache.druid.guice.BuiltInTypesModule;
import org.apache.druid.guice.ExpressionModule;
import org.apache.druid.jackson.DefaultObjectMapper;
import org.apache.druid.js.JavaScriptConfig;
import org.apache.druid.math.expr.ExprMacroTable;
import org.apache.druid.math.expr.ExpressionProcessing;

/** What a Druid server gets from Guice. Each part is made on first use, for a quick start. */
public final class DruidLibrary {
  private static final Supplier<ExprMacroTable> MACROS = Suppliers.memoize(DruidLibrary::newMacros);
  private static final Supplier<ObjectMapper> MAPPER = Suppliers.memoize(DruidLibrary::newMapper);

  static {
    // Despite its name, this sets a server's defaults, and nothing else can without Guice.
    ExpressionProcessing.initializeForTests();
  }

  private DruidLibrary() {}

  public static ExprMacroTable macros() {
    return MACROS.get();
  }

  public static ObjectMapper mapper() {
    return MAPPER.get();
  }

  private static ObjectMapper newMapper() {
    BuiltInTypesModule.registerHandlersAndSerde();

    ObjectMapper mapper =
        new DefaultObjectMapper().registerModules(BuiltInTypesModule.getJacksonModulesList());
    return mapper.setInjectableValues(
        new InjectableValues.Std()
            .addValue(ObjectMapper.class, mapper)
            .addValue(ExprMacroTable.class, macros())
            .addValue(JavaScriptConfig.class, new JavaScriptConfig(false)));
  }

  /** Druid's functions as they are, without the checks that ingestion adds. */
  public static List<ExprMacroTable.ExprMacro> druidsOwnMacros() {
    ObjectMapper json = new ObjectMapper();
    List<ExprMacroTable.ExprMacro> macros = new ArrayList<>();
    for (Class<? extends ExprMacroTable.ExprMacro> type : ExpressionModule.EXPR_MACROS) {
      Constructor<?> constructor = type.getConstructors()[0];
      Object[] arguments = Collections.nCopies(constructor.getParameterCount(), json).toArray();
      try {
        macros.add(type.cast(constructor.newInstance(arguments)));
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException("cannot create " + type, e);
      }
    }
    return macros;
  }

  private static ExprMacroTable newMacros() {
    List<ExprMacroTable.ExprMacro> macros = new ArrayList<>(druidsOwnMacros());
    macros.replaceAll(GuardedMacro::new);
    macros.removeIf(
        macro -> TimeParsingMacro.ALL.stream().anyMatch(ours -> ours.name().equals(macro.name())));
    macros.addAll(TimeParsingMacro.ALL);
    macros.add(CheckedOperation.MACRO);
    return new ExprMacroTable(macros);
  }
}
