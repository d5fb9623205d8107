target: extension
namespace: traced
