package dev.sluice.engine;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaFieldAccess;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.sluice.config.Mutator;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EngineArchitectureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.sluice");
  private static final String MODEL = "dev.sluice.engine.model";

  @Test
  void noPackagesFormACycle() {
    slices().matching("dev.sluice.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void noPackageHasOver25Files() {
    assertThat(
            CLASSES.stream()
                .filter(JavaClass::isTopLevelClass)
                .collect(groupingBy(JavaClass::getPackageName, counting())))
        .allSatisfy((name, files) -> assertThat(files).as(name).isLessThanOrEqualTo(25));
  }

  @ParameterizedTest(name = "{0} uses only {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      config                | config
      pipeline flow dispatch | config
      cluster               | config pipeline
      policy message        | config cluster
      placement             | config cluster flow
      state                 | config pipeline cluster policy placement dispatch message
      engine.model          | config pipeline cluster policy placement dispatch message state
      engine.apply          | config cluster policy message state engine.model
      engine.rules          | config cluster policy placement message state engine.model
      engine.round          | config pipeline cluster policy placement flow message state engine.model engine.rules
      """)
  void packagesPointOneWay(String users, String used) {
    for (String user : users.split(" ", -1)) {
      noClasses()
          .that()
          .resideInAnyPackage(packages(user))
          .should()
          .dependOnClassesThat(
              resideInAPackage("dev.sluice..")
                  .and(resideOutsideOfPackages(packages(user + " " + used))))
          .check(CLASSES);
    }
  }

  @Test
  void onlyTheModelAndTheApplierChangeAPool() {
    assertThat(
            CLASSES.stream()
                .filter(type -> type.getPackageName().startsWith("dev.sluice.engine"))
                .flatMap(type -> type.getAccessesFromSelf().stream())
                .filter(access -> access.getTarget().isAnnotatedWith(Mutator.class))
                .map(access -> access.getOriginOwner().getPackageName())
                .distinct())
        .containsExactlyInAnyOrder(MODEL, "dev.sluice.engine.apply");
  }

  /** The exceptions only remember an answer, or forget one. */
  @Test
  void whateverChangesTheModelSaysSo() {
    assertThat(
            CLASSES.stream()
                .filter(type -> type.getPackageName().equals(MODEL))
                .flatMap(type -> type.getMethods().stream())
                .filter(
                    method ->
                        method.getModifiers().contains(JavaModifier.PUBLIC)
                            && !method.isAnnotatedWith(Mutator.class)
                            && writes(method, new HashSet<>()))
                .map(method -> method.getOwner().getSimpleName() + "." + method.getName()))
        .containsExactlyInAnyOrder(
            "Bucket.first",
            "Bucket.fitsWhenEmpty",
            "Bucket.noteExplained",
            "Bucket.noteSearch",
            "JobIndex.firstVictim",
            "JobIndex.oversized",
            "JobIndex.shrinkable",
            "JobIndex.victims",
            "Nodes.models",
            "Nodes.haveMixedModels",
            "Teams.outdate",
            "Teams.pastMilli",
            "Teams.share",
            "Teams.sketch",
            "Team.line");
  }

  @Test
  void theModelHasNoPublicField() {
    assertThat(
            CLASSES.stream()
                .filter(type -> type.getPackageName().equals(MODEL))
                .flatMap(type -> type.getFields().stream()))
        .isNotEmpty()
        .noneMatch(
            field ->
                field.getModifiers().contains(JavaModifier.PUBLIC)
                    && !field.getModifiers().contains(JavaModifier.STATIC));
  }

  @Test
  void theEngineHasNoClockThreadOrNetwork() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.net..", "java.util.concurrent..")
        .orShould()
        .dependOnClassesThat(resideInAPackage("java.time..").and(not(equivalentTo(Instant.class))))
        .orShould()
        .callMethod(Instant.class, "now")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(Thread.class, Random.class)
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .callMethod(System.class, "nanoTime")
        .check(CLASSES);
  }

  /** Their last digits may differ between machines, where {@link StrictMath}'s do not. */
  @ParameterizedTest
  @ValueSource(strings = {"exp", "log", "log10", "cbrt"})
  void theEngineAvoidsPlatformMaths(String function) {
    noClasses()
        .should()
        .callMethod(Math.class, function, double.class)
        .orShould()
        .callMethod(Math.class, "pow", double.class, double.class)
        .check(CLASSES);
  }

  /** Whether it sets a field or calls a mutator, itself or through other methods of the model. */
  private static boolean writes(JavaCodeUnit method, Set<JavaCodeUnit> seen) {
    return seen.add(method)
        && (method.isAnnotatedWith(Mutator.class)
            || method.getFieldAccesses().stream()
                .anyMatch(access -> access.getAccessType() == JavaFieldAccess.AccessType.SET)
            || method.getMethodCallsFromSelf().stream()
                .filter(call -> call.getTargetOwner().getPackageName().equals(MODEL))
                .flatMap(call -> call.getTarget().resolveMember().stream())
                .anyMatch(called -> writes(called, seen)));
  }

  private static String[] packages(String names) {
    return Arrays.stream(names.split(" +", -1))
        .map(name -> "dev.sluice." + name + "..")
        .toArray(String[]::new);
  }
}
