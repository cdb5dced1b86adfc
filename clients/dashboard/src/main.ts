document.body.append("Maitre");
