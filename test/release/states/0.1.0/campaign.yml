name: new-name
title: Call the shop by its new name
repositories: [shop, site]
check: "! git grep -n Oldshop -- src"
codemod: sed -i s/Oldshop/Newshop/ src/name.js
budget: { usd: 10, usdPerRepository: 2 }
