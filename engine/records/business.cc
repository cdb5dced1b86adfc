#include "engine/records/business.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"

namespace maitre {
namespace {

constexpr absl::string_view kGeneralCategories[] = {
    "Active Life",
    "Arts & Entertainment",
    "Automotive",
    "Beauty & Spas",
    "Education",
    "Event Planning & Services",
    "Financial Services",
    "Food",
    "Health & Medical",
    "Home Services",
    "Hotels & Travel",
    "Local Flavor",
    "Local Services",
    "Mass Media",
    "Nightlife",
    "Pets",
    "Professional Services",
    "Public Services & Government",
    "Real Estate",
    "Religious Organizations",
    "Shopping",
    "establishment",
    "point_of_interest",
};

// Whole categories, in the form that WordsOf gives. Yelp's API names only these, without the
// "Restaurants" above them.
constexpr absl::string_view kCuisines =
    "afghan,african,american,american new,american traditional,new american,arabian,arabic,"
    "argentine,armenian,asian fusion,australian,austrian,bangladeshi,barbeque,basque,bavarian,"
    "belgian,bistros,brasseries,brazilian,breakfast brunch,british,buffets,burgers,burmese,cafes,"
    "cajun creole,calabrian,cambodian,canadian "
    "new,canteen,cantonese,caribbean,catalan,cheesesteaks,"
    "chicken shop,chicken wings,chilean,chinese,colombian,comfort food,conveyor belt "
    "sushi,creperies,"
    "cuban,curry sausage,czech,danish,delis,dim sum,diners,dinner theater,dominican,dumplings,"
    "egyptian,eritrean,ethiopian,falafel,filipino,fish chips,fondue,food stands,french,gastropubs,"
    "georgian,german,gluten free,greek,guamanian,hainan,haitian,halal,hawaiian,himalayan nepalese,"
    "honduran,hong kong style cafe,hot dogs,hot pot,hungarian,iberian,indian,indonesian,irish,"
    "israeli,italian,izakaya,japanese,japanese curry,kebab,korean,kosher,laotian,latin american,"
    "lebanese,live raw food,malaysian,mediterranean,mexican,middle eastern,modern "
    "european,mongolian,"
    "moroccan,new mexican cuisine,nicaraguan,noodles,pakistani,pan asian,persian iranian,peruvian,"
    "pizza,poke,polish,polynesian,portuguese,poutineries,puerto rican,ramen,romanian,russian,salad,"
    "salvadoran,sandwiches,sardinian,scandinavian,scottish,seafood,senegalese,shanghainese,"
    "sicilian,"
    "singaporean,slovakian,somali,soul food,soup,south african,southern,spanish,sri lankan,"
    "steakhouses,supper clubs,sushi bars,swedish,swiss food,syrian,szechuan,tacos,taiwanese,"
    "tapas bars,tapas small plates,teppanyaki,tex mex,thai,trinidadian,turkish,tuscan,ukrainian,"
    "uzbek,vegan,vegetarian,venezuelan,vietnamese,waffles,wraps";

// These make an eating place wherever they stand in a category. A space marks the edge of a word,
// which not every language has. Only ASCII letters are in lower case.
constexpr absl::string_view kEatingWords[] = {"restaurant",
                                              " cafe ",
                                              " café ",
                                              " caffè ",
                                              "cafeteri",
                                              "cafeterí",
                                              "fast food ",
                                              " food court ",
                                              " meal takeaway ",
                                              " meal delivery ",
                                              " coffee shop ",
                                              " pub ",
                                              "gastropub",
                                              "brewpub",
                                              " bistro",
                                              " brasserie ",
                                              " diner ",
                                              " deli ",
                                              " grill ",
                                              " eatery ",
                                              " steak house ",
                                              " steakhouse ",
                                              " sandwich shop ",
                                              " kebab shop ",
                                              " noodle shop ",
                                              " salad shop ",
                                              " soup shop ",
                                              " bagel shop ",
                                              " snack bar ",
                                              " tapas bar ",
                                              " oyster bar ",
                                              " poke bar ",
                                              " hot dog stand ",
                                              " pizza delivery ",
                                              " takeout ",
                                              " takeaway ",
                                              " take away ",
                                              " food truck ",
                                              " hawker ",
                                              " dhaba ",
                                              "pizzeri",
                                              "pizzerí",
                                              "creperie",
                                              "crêperie",
                                              "ristorant",
                                              "trattoria",
                                              " osteria ",
                                              "taqueri",
                                              "taquerí",
                                              "churrascaria",
                                              "lanchonete",
                                              "hamburgue",
                                              "marisquer",
                                              " parrilla ",
                                              "gaststätte",
                                              "gasthaus",
                                              " imbiss",
                                              "restauracj",
                                              "restaurace",
                                              "reštaurác",
                                              "restaurang",
                                              "restoran",
                                              "ravintola",
                                              "tterem",
                                              "lokanta",
                                              "rumah makan",
                                              " warung ",
                                              "nhà hàng",
                                              "quán ăn",
                                              "есторан",
                                              "Кафе",
                                              " кафе",
                                              "στιατόριο",
                                              "αβέρνα",
                                              "مطعم",
                                              "מסעד",
                                              "रेस्टोरेंट",
                                              "レストラン",
                                              "料理",
                                              "食堂",
                                              "居酒屋",
                                              "ラーメン",
                                              "寿司",
                                              "餐厅",
                                              "餐廳",
                                              "餐馆",
                                              "餐館",
                                              "음식점",
                                              "식당",
                                              "레스토랑",
                                              "ร้านอาหาร",
                                              "ภัตตาคาร"};

// These undo them, as in "Restaurant supply store".
constexpr absl::string_view kTradeWords[] = {" suppl",  " equipment ", " wholesale", " internet ",
                                             " cyber ", " store ",     " consult"};

// The words of a category in lower case, with one space before and after each.
std::string WordsOf(absl::string_view category) {
  std::string words = " ";
  for (const char byte : category) {
    if (absl::ascii_isalnum(byte) || !absl::ascii_isascii(byte)) {
      words += absl::ascii_tolower(byte);
    } else if (words.back() != ' ') {
      words += ' ';
    }
  }
  return words.back() == ' ' ? words : words + ' ';
}

bool IsEatingCategory(absl::string_view category) {
  static const auto& cuisines =
      *new absl::flat_hash_set<absl::string_view>(absl::StrSplit(kCuisines, ','));
  const std::string words = WordsOf(category);
  const auto has = [&](absl::string_view word) { return absl::StrContains(words, word); };
  return cuisines.contains(absl::StripAsciiWhitespace(words)) ||
         (std::ranges::any_of(kEatingWords, has) && std::ranges::none_of(kTradeWords, has));
}

}  // namespace

bool IsRestaurant(const v1::Business& business) {
  return business.has_is_restaurant() ? business.is_restaurant()
                                      : HasRestaurantCategories(business);
}

bool HasEatingCategory(const v1::Business& business) {
  return std::ranges::any_of(business.categories(), IsEatingCategory);
}

bool HasRestaurantCategories(const v1::Business& business) {
  const auto has = [&](absl::string_view wanted) {
    return std::ranges::any_of(business.categories(), [&](const std::string& category) {
      return absl::EqualsIgnoreCase(category, wanted);
    });
  };
  return has("Restaurants") || std::ranges::none_of(kGeneralCategories, has) ||
         HasEatingCategory(business);
}

}  // namespace maitre
